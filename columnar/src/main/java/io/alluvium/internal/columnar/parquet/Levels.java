package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Parquet's repetition and definition levels down to one node of the schema, computed once for all leaves beneath it.
 * Each entry stands for a slot of the node's vector, or for a list above it that is null or empty.
 *
 * @param repetitions null if all are zero
 * @param definitions null if all are {@code maxDefinition}
 * @param slotDefinition the least definition level of an entry that stands for a slot
 * @param from the first slot of the node's vector
 * @param to the end of its slots
 */
record Levels(
        int count,
        byte @Nullable [] repetitions,
        byte @Nullable [] definitions,
        int maxRepetition,
        int maxDefinition,
        int slotDefinition,
        int from,
        int to) {
    private static final long LOW_BITS = 0x7F7F7F7F7F7F7F7FL;

    static Levels ofRows(int from, int to) {
        return new Levels(to - from, null, null, 0, 0, 0, from, to);
    }

    /** Steps down to a field that may be null. */
    Levels optional(Vector vector) {
        byte[] deeper = definitions != null || hasNulls(vector) ? deepen(vector.nulls()) : null;
        return new Levels(count, repetitions, deeper, maxRepetition, maxDefinition + 1, slotDefinition, from, to);
    }

    /** Steps down from lists to their elements. */
    Levels repeated(ListVector lists) {
        int[] offsets = lists.offsets();
        int elements = offsets[to] - offsets[from];
        // An entry without an element stays, for a list that is empty or null or lies within one.
        int vacant = count - (to - from);
        for (int slot = from; slot < to; slot++) {
            vacant += offsets[slot] == offsets[slot + 1] ? 1 : 0;
        }
        byte[] newRepetitions = new byte[elements + vacant];
        byte[] newDefinitions = new byte[vacant == 0 ? 0 : elements + vacant];
        Arrays.fill(newRepetitions, (byte) (maxRepetition + 1));
        Arrays.fill(newDefinitions, (byte) (maxDefinition + 1));
        int slot = from;
        int next = 0;
        for (int entry = 0; entry < count; entry++) {
            int level = definition(entry);
            int length = 0;
            if (level >= slotDefinition) {
                length = offsets[slot + 1] - offsets[slot];
                slot++;
            }
            newRepetitions[next] = repetitions == null ? 0 : repetitions[entry];
            if (length == 0) {
                newDefinitions[next] = (byte) level;
            }
            next += Math.max(1, length);
        }
        return new Levels(
                next,
                newRepetitions,
                vacant == 0 ? null : newDefinitions,
                maxRepetition + 1,
                maxDefinition + 1,
                maxDefinition + 1,
                offsets[from],
                offsets[to]);
    }

    /** Whether the vector is null exactly where these levels say so. */
    boolean agreesWith(Vector vector) {
        int nulls = hasNulls(vector) ? vector.nulls().get(from, to).cardinality() : 0;
        return to - from - nulls == countValues(0, count);
    }

    boolean hasNulls(Vector vector) {
        int first = vector.nulls().nextSetBit(from);
        return first >= 0 && first < to;
    }

    /** A bit for each slot, and one to spare. Nulls fall at random, so loops compute with these and do not branch. */
    long[] nullBits(BitSet nulls) {
        return Arrays.copyOf(nulls.get(from, to).toLongArray(), (to - from) / Long.SIZE + 1);
    }

    /** The entries of this stretch that are not null. */
    int countValues(int fromEntry, int toEntry) {
        if (definitions == null) {
            return toEntry - fromEntry;
        }
        int values = 0;
        int entry = fromEntry;
        for (; entry + Long.BYTES <= toEntry; entry += Long.BYTES) {
            values += zeroBytes(LittleEndian.getLong(definitions, entry) ^ (maxDefinition * 0x0101010101010101L));
        }
        for (; entry < toEntry; entry++) {
            values += definitions[entry] == (byte) maxDefinition ? 1 : 0;
        }
        return values;
    }

    /** The entry at which a row begins, so many rows after the one that begins at {@code entry}. */
    int skipRows(int entry, int rows) {
        if (repetitions == null) {
            return entry + rows;
        }
        int next = entry;
        int begun = 0;
        for (; next + Long.BYTES <= count && begun + Long.BYTES <= rows; next += Long.BYTES) {
            begun += zeroBytes(LittleEndian.getLong(repetitions, next));
        }
        for (; next < count; next++) {
            begun += repetitions[next] == 0 ? 1 : 0;
            if (begun > rows) {
                break;
            }
        }
        return next;
    }

    /** Raises the level of each entry that has a value. */
    private byte[] deepen(BitSet nulls) {
        byte[] deeper = new byte[count];
        if (nulls.isEmpty() && definitions != null) {
            for (int entry = 0; entry < count; entry++) {
                deeper[entry] =
                        (byte) (definitions[entry] + ((slotDefinition - 1 - (definitions[entry] & 0xff)) >>> 31));
            }
            return deeper;
        }
        long[] isNull = nullBits(nulls);
        int slot = 0;
        for (int entry = 0; entry < count; entry++) {
            int level = definition(entry);
            int hasSlot = (slotDefinition - 1 - level) >>> 31;
            deeper[entry] = (byte) (level + (hasSlot & ~(isNull[slot >>> 6] >>> slot)));
            slot += hasSlot;
        }
        return deeper;
    }

    /** A byte is zero where adding to its low bits leaves its high bit clear. */
    private static int zeroBytes(long word) {
        return Long.bitCount(~(((word & LOW_BITS) + LOW_BITS) | word | LOW_BITS));
    }

    private int definition(int entry) {
        return definitions == null ? maxDefinition : Byte.toUnsignedInt(definitions[entry]);
    }
}
