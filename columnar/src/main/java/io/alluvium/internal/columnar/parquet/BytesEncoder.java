package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.encoding.ByteOutput;
import io.alluvium.internal.columnar.encoding.DeltaEncoder;
import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.vector.BytesVector;
import java.util.Arrays;
import org.apache.parquet.format.Encoding;

/**
 * Encodes strings, binary values and wide decimals by dictionary if enough of them repeat. Otherwise a page holds the
 * lengths first and then the bytes, end to end as they lie in the vector.
 */
final class BytesEncoder extends SegmentEncoder {
    private final DataType type;
    private final boolean fixedWidth;
    private final byte[] data;
    private final int[] offsets;
    private final int count;
    private final Encoding encoding;

    BytesEncoder(Leaf leaf, Workspace workspace) {
        super(workspace);
        type = leaf.vector().type();
        fixedWidth = type instanceof DecimalType;
        data = ((BytesVector) leaf.vector()).data();
        offsets = workspace.segmentOffsets(leaf.levels().to() - leaf.levels().from() + 1);
        count = gather(leaf);
        if (count > 0 && dictionaryPays()) {
            encoding = Encoding.RLE_DICTIONARY;
        } else {
            encoding = fixedWidth || count == 0 ? Encoding.PLAIN : Encoding.DELTA_LENGTH_BYTE_ARRAY;
        }
    }

    @Override
    Encoding encoding() {
        return encoding;
    }

    @Override
    void writeDictionary(ByteOutput page) {
        workspace.bytesDictionary.write(page, !fixedWidth);
    }

    @Override
    void writeValues(int from, int to, ByteOutput page) {
        if (encoding == Encoding.RLE_DICTIONARY) {
            writeIds(from, to, page);
            return;
        }
        if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY) {
            long[] lengths = workspace.pageNumbers(to - from);
            for (int value = from; value < to; value++) {
                lengths[value - from] = length(value);
            }
            new DeltaEncoder(Integer.BYTES).encode(lengths, 0, to - from, page);
        }
        page.write(data, offsets[from], offsets[to] - offsets[from]);
    }

    @Override
    Bounds bounds(int from, int to) {
        boolean[] seen = new boolean[encoding == Encoding.RLE_DICTIONARY ? dictionary.size() : 0];
        int[] ids = dictionary.ids();
        int min = from;
        int max = from;
        long minPrefix = sortPrefix(from);
        long maxPrefix = minPrefix;
        for (int value = from + 1; value < to; value++) {
            if (seen.length > 0) {
                if (seen[ids[value]]) {
                    continue;
                }
                seen[ids[value]] = true;
            }
            long prefix = sortPrefix(value);
            if (prefix < minPrefix || (prefix == minPrefix && compare(value, min) < 0)) {
                min = value;
                minPrefix = prefix;
            } else if (prefix > maxPrefix || (prefix == maxPrefix && compare(value, max) > 0)) {
                max = value;
                maxPrefix = prefix;
            }
        }
        return Bounds.ofBytes(copy(min), copy(max), type);
    }

    /** A null takes no bytes, so dropping its offset drops it. */
    private int gather(Leaf leaf) {
        int[] slotOffsets = ((BytesVector) leaf.vector()).offsets();
        int from = leaf.levels().from();
        int to = leaf.levels().to();
        if (!leaf.levels().hasNulls(leaf.vector())) {
            System.arraycopy(slotOffsets, from, offsets, 0, to - from + 1);
            return to - from;
        }
        long[] nulls = leaf.levels().nullBits(leaf.vector().nulls());
        int kept = 0;
        for (int slot = 0; slot < to - from; slot++) {
            offsets[kept] = slotOffsets[from + slot];
            kept += (int) (~nulls[slot >>> 6] >>> slot) & 1;
        }
        offsets[kept] = slotOffsets[to];
        return kept;
    }

    private boolean dictionaryPays() {
        workspace.bytesDictionary.reset(count);
        for (int from = 0; from < count; from += DICTIONARY_STEP) {
            int to = Math.min(count, from + DICTIONARY_STEP);
            int known = dictionary.size();
            if (!workspace.bytesDictionary.add(data, offsets, from, to) || looksUnique(to)) {
                return false;
            }
            if (to == UNIQUE_SAMPLE && outgrowsDictionary(dictionary.size() - known)) {
                return false;
            }
        }
        // One value too, since PyIceberg can read the path in a position delete file only from a dictionary.
        return dictionary.size() <= Math.max(1, count / 2);
    }

    /** Counting costs a fraction of filling a large dictionary in vain, but is spared where new values are too rare. */
    private boolean outgrowsDictionary(int newInLastStep) {
        double most = Math.min(count / 2.0, workspace.bytesDictionary.mostEntries());
        return (double) newInLastStep * count / DICTIONARY_STEP > most
                && workspace.bytesDictionary.countsMoreThan(most, data, offsets, count);
    }

    /** The first eight bytes as a number that sorts as the values do: decimals with their sign, the rest without. */
    private long sortPrefix(int value) {
        long prefix = Long.reverseBytes(LittleEndian.getPrefix(data, offsets[value], length(value)));
        return fixedWidth ? prefix : prefix ^ Long.MIN_VALUE;
    }

    private int compare(int left, int right) {
        return Arrays.compareUnsigned(data, offsets[left], offsets[left + 1], data, offsets[right], offsets[right + 1]);
    }

    private byte[] copy(int value) {
        return Arrays.copyOfRange(data, offsets[value], offsets[value + 1]);
    }

    private int length(int value) {
        return offsets[value + 1] - offsets[value];
    }
}
