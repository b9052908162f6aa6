package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.encoding.ByteOutput;
import io.alluvium.internal.columnar.encoding.DeltaEncoder;
import io.alluvium.internal.columnar.encoding.HybridEncoder;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import java.util.BitSet;
import org.apache.parquet.format.Encoding;

/** Encodes whatever fits in 64 bits by dictionary, by differences or plainly, whichever promises the fewest bits. */
final class NumberEncoder extends SegmentEncoder {
    private final DataType type;
    private final int width;
    private final long[] values;
    private final int count;
    private final DeltaEncoder deltas;
    private final Encoding encoding;
    private int nanCount;
    private boolean hasNegativeZero;

    NumberEncoder(Leaf leaf, Workspace workspace) {
        super(workspace);
        type = leaf.vector().type();
        width = LeafTypes.width(leaf.node().element());
        values = workspace.segmentNumbers(leaf.levels().to() - leaf.levels().from());
        count = gather(leaf);
        deltas = new DeltaEncoder(width);
        if (LeafTypes.isFloatingPoint(type)) {
            findSpecialValues();
        }
        encoding = chooseEncoding();
    }

    @Override
    Encoding encoding() {
        return encoding;
    }

    @Override
    int nanCount() {
        return nanCount;
    }

    @Override
    void writeDictionary(ByteOutput page) {
        page.writeFixed(dictionary.keys(), 0, dictionary.size(), width);
    }

    @Override
    void writeValues(int from, int to, ByteOutput page) {
        if (encoding == Encoding.RLE_DICTIONARY) {
            writeIds(from, to, page);
        } else if (encoding == Encoding.DELTA_BINARY_PACKED) {
            deltas.encode(values, from, to, page);
        } else if (type == PrimitiveType.BOOLEAN) {
            page.writePacked(values, from, to, 1);
        } else {
            page.writeFixed(values, from, to, width);
        }
    }

    @Override
    Bounds bounds(int from, int to) {
        // Flipping the other bits of a negative float makes it sort as an integer does, and flipping again undoes it.
        long signBit = -1L << (width * Byte.SIZE - 1);
        long flipped = LeafTypes.isFloatingPoint(type) ? ~signBit : 0;
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        for (int index = from; index < to; index++) {
            long key = flip(values[index], flipped);
            min = Math.min(min, key);
            max = Math.max(max, key);
        }
        min = flip(min, flipped);
        max = flip(max, flipped);
        // Some readers tell the two zeros apart and others do not, so a bound of zero takes in both.
        return flipped == 0
                ? Bounds.ofNumbers(min, max, width)
                : Bounds.ofNumbers(min == 0 ? signBit : min, max == signBit ? 0 : max, width);
    }

    private static long flip(long value, long bitsIfNegative) {
        return value ^ ((value >> 63) & bitsIfNegative);
    }

    private int gather(Leaf leaf) {
        int from = leaf.levels().from();
        int slots = leaf.levels().to() - from;
        if (leaf.vector() instanceof IntVector vector) {
            int[] ints = vector.values();
            for (int slot = 0; slot < slots; slot++) {
                values[slot] = ints[from + slot];
            }
        } else {
            System.arraycopy(((LongVector) leaf.vector()).values(), from, values, 0, slots);
        }
        if (!leaf.levels().hasNulls(leaf.vector())) {
            return slots;
        }
        BitSet nulls = leaf.vector().nulls();
        int kept = 0;
        for (int slot = 0; slot < slots; slot++) {
            values[kept] = values[slot];
            kept += nulls.get(from + slot) ? 0 : 1;
        }
        return kept;
    }

    private void findSpecialValues() {
        long signBit = -1L << (width * Byte.SIZE - 1);
        long infinity = type == PrimitiveType.FLOAT
                ? Float.floatToRawIntBits(Float.POSITIVE_INFINITY)
                : Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
        for (int index = 0; index < count; index++) {
            if ((values[index] & ~signBit) > infinity) {
                nanCount++;
            } else if (values[index] == signBit) {
                hasNegativeZero = true;
            }
        }
    }

    private Encoding chooseEncoding() {
        // parquet-java skips a rowgroup whose dictionary lacks the value sought, and does not take -0.0 for 0.0.
        if (type == PrimitiveType.BOOLEAN || count == 0 || hasNegativeZero) {
            return Encoding.PLAIN;
        }
        int plainBits = width * Byte.SIZE;
        double deltaBits = LeafTypes.isFloatingPoint(type) ? plainBits : deltas.bitsPerValue(values, 0, count);
        if (dictionaryTakesAtMost(Math.min(plainBits, deltaBits))) {
            return Encoding.RLE_DICTIONARY;
        }
        // zstd finds repeats in whole bytes and none in packed bits, so differences have to win clearly.
        return deltaBits < plainBits * 0.8 ? Encoding.DELTA_BINARY_PACKED : Encoding.PLAIN;
    }

    private boolean dictionaryTakesAtMost(double bitsPerValue) {
        dictionary.reset(count);
        long varyingBits = 0;
        for (int from = 0; from < count; from += DICTIONARY_STEP) {
            int to = Math.min(count, from + DICTIONARY_STEP);
            int known = dictionary.size();
            dictionary.add(values, from, to);
            for (int id = known; id < dictionary.size(); id++) {
                varyingBits |= dictionary.keys()[id] ^ values[0];
            }
            // zstd takes most of what the entries have in common out of the dictionary page.
            int entryBits = Math.min(width * Byte.SIZE, HybridEncoder.bitWidth(varyingBits) + 4);
            double bits = (dictionary.size() == 1 ? 0 : idBits()) + (double) dictionary.size() * entryBits / count;
            if (bits > bitsPerValue || dictionary.size() * Long.BYTES > MAX_DICTIONARY_BYTES || looksUnique(to)) {
                return false;
            }
        }
        return true;
    }
}
