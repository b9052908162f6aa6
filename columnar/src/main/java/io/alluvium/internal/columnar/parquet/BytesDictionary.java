package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.encoding.ByteOutput;
import io.alluvium.internal.columnar.encoding.DictionaryBuilder;
import io.alluvium.internal.columnar.encoding.LittleEndian;
import java.util.Arrays;

/**
 * Numbers byte strings by a 64-bit key. It keeps a copy of each entry, since checking a value against entries that lie
 * together misses the processor's cache far less than checking it against their places in a whole segment.
 */
final class BytesDictionary {
    static final long MULTIPLIER = 0xD6E8FEB86659FD93L;

    /** Once a quarter of the values have been repeats. zstd finds few of those among long values, such as session ids. */
    private static final int MAX_BYTES_WITH_REPEATS = 4 * SegmentEncoder.MAX_DICTIONARY_BYTES;

    /** The table fits the processor's cache, and counts to a million within half a percent. */
    private static final int COUNTING_BITS = 20;

    private final DictionaryBuilder numbering;
    private final long[] keys = new long[SegmentEncoder.DICTIONARY_STEP];
    private final ByteOutput entries = new ByteOutput();

    /** Entry {@code id} spans {@code starts[id]} to {@code starts[id + 1]}. */
    private int[] starts = new int[1];

    BytesDictionary(DictionaryBuilder numbering) {
        this.numbering = numbering;
    }

    void reset(int values) {
        numbering.reset(values);
        entries.clear();
    }

    /** Takes the next step of values. False if the entries grow too large, or two different values have one key. */
    boolean add(byte[] data, int[] offsets, int from, int to) {
        long anyHashed = 0;
        for (int value = from; value < to; value++) {
            long key = key(data, offsets[value], offsets[value + 1] - offsets[value]);
            keys[value - from] = key;
            anyHashed |= key;
        }
        int known = numbering.size();
        numbering.add(keys, 0, to - from);
        int maxBytes = 4L * numbering.size() <= 3L * to ? MAX_BYTES_WITH_REPEATS : SegmentEncoder.MAX_DICTIONARY_BYTES;
        return copyEntries(data, offsets, known, maxBytes) && (anyHashed >= 0 || matchEntries(data, offsets, from, to));
    }

    /** How many entries would fit, if they were as long as those so far. */
    double mostEntries() {
        return MAX_BYTES_WITH_REPEATS / (Integer.BYTES + (double) entries.size() / numbering.size());
    }

    /** Whether there are clearly more distinct values, going by how many bits of a table their hashes set. */
    boolean countsMoreThan(double most, byte[] data, int[] offsets, int count) {
        long[] bits = new long[(1 << COUNTING_BITS) / Long.SIZE];
        double mostSet = -Math.expm1(-1.02 * most / (1 << COUNTING_BITS)) * (1 << COUNTING_BITS);
        int set = 0;
        for (int from = 0; from < count && set <= mostSet; from += SegmentEncoder.DICTIONARY_STEP) {
            set += mark(bits, data, offsets, from, Math.min(count, from + SegmentEncoder.DICTIONARY_STEP));
        }
        return set > mostSet;
    }

    void write(ByteOutput page, boolean withLengths) {
        for (int id = 0; id < numbering.size(); id++) {
            int length = starts[id + 1] - starts[id];
            if (withLengths) {
                page.writeInt(length);
            }
            page.write(entries.bytes(), starts[id], length);
        }
    }

    long retainedBytes() {
        return entries.bytes().length + (long) Integer.BYTES * starts.length;
    }

    /** Returns how many bits it has set. */
    private static int mark(long[] bits, byte[] data, int[] offsets, int from, int to) {
        int set = 0;
        for (int value = from; value < to; value++) {
            long hash = mix(mix(key(data, offsets[value], offsets[value + 1] - offsets[value])));
            int bit = (int) (hash >>> (Long.SIZE - COUNTING_BITS));
            set += (int) (~bits[bit >>> 6] >>> bit) & 1;
            bits[bit >>> 6] |= 1L << bit;
        }
        return set;
    }

    private boolean copyEntries(byte[] data, int[] offsets, int firstId, int maxBytes) {
        if (starts.length <= numbering.size()) {
            starts = Arrays.copyOf(starts, 2 * numbering.size());
        }
        for (int id = firstId; id < numbering.size(); id++) {
            int value = numbering.firstPosition(id);
            int length = offsets[value + 1] - offsets[value];
            if (entries.size() + (id + 1L) * Integer.BYTES + length > maxBytes) {
                return false;
            }
            entries.write(data, offsets[value], length);
            starts[id + 1] = entries.size();
        }
        return true;
    }

    private boolean matchEntries(byte[] data, int[] offsets, int from, int to) {
        int[] ids = numbering.ids();
        byte[] stored = entries.bytes();
        long differences = 0;
        for (int value = from; value < to; value++) {
            int start = offsets[value];
            int lastWord = offsets[value + 1] - start - Long.BYTES;
            if (lastWord < 0) {
                continue;
            }
            int entry = starts[ids[value]];
            if (starts[ids[value] + 1] - entry != lastWord + Long.BYTES) {
                return false;
            }
            differences |=
                    LittleEndian.getLong(data, start + lastWord) ^ LittleEndian.getLong(stored, entry + lastWord);
            for (int word = 0; word < lastWord; word += Long.BYTES) {
                differences |= LittleEndian.getLong(data, start + word) ^ LittleEndian.getLong(stored, entry + word);
            }
        }
        return differences == 0;
    }

    /** A value of under eight bytes is its own key, beside its length. A longer one has a negative hash. */
    static long key(byte[] data, int start, int length) {
        if (length < Long.BYTES) {
            return LittleEndian.getPrefix(data, start, length) | (long) length << 56;
        }
        int lastWord = start + length - Long.BYTES;
        long hash = length * MULTIPLIER;
        for (int word = start; word < lastWord; word += Long.BYTES) {
            hash = mix(hash ^ LittleEndian.getLong(data, word));
        }
        return mix(hash ^ LittleEndian.getLong(data, lastWord)) | Long.MIN_VALUE;
    }

    static long mix(long word) {
        return (word * MULTIPLIER) ^ Math.multiplyHigh(word, MULTIPLIER);
    }
}
