package io.alluvium.internal.table.keyed;

import java.util.Arrays;

/**
 * An index for numbers that lie close together but out of order, as serial ids do that came through several partitions.
 * A bit says whether a number is there, and the count of the bits before it where its position is.
 */
final class DenseIndex implements NumberIndex.Part {
    private final long least;
    private final long most;
    private final long[] present;

    /** For each word of bits, how many are set in the words before it. */
    private final int[] ranks;

    private final int[] positions;

    DenseIndex(long least, long most, int count) {
        this.least = least;
        this.most = most;
        present = new long[(int) ((most - least) >>> 6) + 1];
        ranks = new int[present.length];
        positions = new int[count];
    }

    static double bytesFor(long least, long most, int count) {
        // The difference may not fit a signed number.
        return (((most - least) >>> 6) + 1.0) * (Long.BYTES + Integer.BYTES) + (double) Integer.BYTES * count;
    }

    void mark(long key) {
        present[(int) ((key - least) >>> 6)] |= 1L << (key - least);
    }

    /** Call it between the last {@link #mark} and the first {@link #place}. False if a key was marked twice. */
    boolean count() {
        int rank = 0;
        for (int word = 0; word < present.length; word++) {
            ranks[word] = rank;
            rank += Long.bitCount(present[word]);
        }
        return rank == positions.length;
    }

    void place(long key, int position) {
        positions[rank(key - least)] = position;
    }

    @Override
    public void find(ChangedKeys keys, Matches matches) {
        ChangedKeys.SortedNumbers changed = keys.sortedNumbers();
        long[] values = changed.values();
        int found = Arrays.binarySearch(values, least);
        for (int next = found >= 0 ? found : -found - 1; next < values.length && values[next] <= most; next++) {
            long bit = values[next] - least;
            if ((present[(int) (bit >>> 6)] & 1L << bit) != 0) {
                matches.add(changed.keys()[next], positions[rank(bit)]);
            }
        }
    }

    @Override
    public long retainedBytes() {
        return (long) bytesFor(least, most, positions.length);
    }

    private int rank(long bit) {
        int word = (int) (bit >>> 6);
        return ranks[word] + Long.bitCount(present[word] & ~(-1L << bit));
    }
}
