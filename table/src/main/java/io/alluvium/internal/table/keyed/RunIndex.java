package io.alluvium.internal.table.keyed;

import io.alluvium.internal.columnar.sort.RadixSort;
import io.alluvium.internal.columnar.sort.SortColumn;
import io.alluvium.internal.columnar.type.Infinity;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.Arrays;
import java.util.Optional;

/**
 * An index for a key that is one number: the runs in which it counts up by one from row to row, sorted. Ids from a
 * sequence make a few runs, and so take next to no memory; scattered ones take 16 bytes a row.
 */
final class RunIndex implements NumberIndex.Part {
    /** Unless one side has this many times the entries of the other, leaps are too short to pay. */
    private static final int ALIKE = 8;

    private static final int RUN_BYTES = Long.BYTES + 2 * Integer.BYTES;

    private long[] firstKeys = new long[1];
    private int[] firstPositions = new int[1];
    private int[] lengths = new int[1];
    private int runs;
    private int nextPosition;

    RunIndex(int firstPosition) {
        nextPosition = firstPosition;
    }

    /** Takes the next rows, which hold the key's column alone. */
    void append(StructVector rows) {
        Vector column = rows.child(0);
        for (int row = 0; row < rows.size(); row++, nextPosition++) {
            if (column.isNull(row)) {
                continue;
            }
            long key = Infinity.resolve(column.type(), SortColumn.number(column, row, false));
            int run = runs - 1;
            if (run >= 0
                    && key > firstKeys[run]
                    && key - 1 == lastKey(run)
                    && nextPosition == firstPositions[run] + lengths[run]) {
                lengths[run]++;
            } else {
                startRun(key);
            }
        }
    }

    /** Gives the index to search, which is a {@link DenseIndex} unless that is much larger. Empty if a key is stored twice. */
    Optional<NumberIndex.Part> finish() {
        long least = Long.MAX_VALUE;
        long most = Long.MIN_VALUE;
        int count = 0;
        for (int run = 0; run < runs; run++) {
            least = Math.min(least, firstKeys[run]);
            most = Math.max(most, lastKey(run));
            count += lengths[run];
        }
        if (DenseIndex.bytesFor(least, most, count) <= 1.5 * RUN_BYTES * runs) {
            return fill(new DenseIndex(least, most, count));
        }
        return sort() ? Optional.of(this) : Optional.empty();
    }

    private Optional<NumberIndex.Part> fill(DenseIndex dense) {
        for (int run = 0; run < runs; run++) {
            for (int step = 0; step < lengths[run]; step++) {
                dense.mark(firstKeys[run] + step);
            }
        }
        if (!dense.count()) {
            return Optional.empty();
        }
        for (int run = 0; run < runs; run++) {
            for (int step = 0; step < lengths[run]; step++) {
                dense.place(firstKeys[run] + step, firstPositions[run] + step);
            }
        }
        return Optional.of(dense);
    }

    /** Returns false if the runs overlap. */
    private boolean sort() {
        firstKeys = Arrays.copyOf(firstKeys, runs);
        int[] origins = RadixSort.sort(firstKeys);
        firstPositions = select(firstPositions, origins);
        lengths = select(lengths, origins);
        for (int run = 1; run < runs; run++) {
            if (firstKeys[run] <= lastKey(run - 1)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void find(ChangedKeys keys, Matches matches) {
        ChangedKeys.SortedNumbers changed = keys.sortedNumbers();
        int count = changed.values().length;
        if (count / ALIKE < runs && runs / ALIKE < count) {
            walk(changed, matches);
        } else {
            leapThrough(changed, matches);
        }
    }

    /** Takes one step on either side at a time, by arithmetic, since a branch on which side would fail half the time. */
    private void walk(ChangedKeys.SortedNumbers changed, Matches matches) {
        long[] values = changed.values();
        int next = values[0] < firstKeys[0] ? leap(values, 0, firstKeys[0]) : 0;
        int run = 0;
        while (next < values.length && run < runs) {
            long key = values[next];
            long last = lastKey(run);
            if (key - firstKeys[run] + Long.MIN_VALUE < lengths[run] + Long.MIN_VALUE) {
                matches.add(changed.keys()[next], firstPositions[run] + (int) (key - firstKeys[run]));
            }
            int passed = isBelow(last, key);
            run += passed;
            next += 1 - passed;
        }
    }

    /** Leaps over whatever has no counterpart on the other side. */
    private void leapThrough(ChangedKeys.SortedNumbers changed, Matches matches) {
        long[] values = changed.values();
        int next = 0;
        int run = 0;
        while (next < values.length && run < runs) {
            long key = values[next];
            if (key < firstKeys[run]) {
                next = leap(values, next, firstKeys[run]);
            } else if (key > lastKey(run)) {
                run = Math.max(run + 1, leap(firstKeys, run, key) - 1);
            } else {
                matches.add(changed.keys()[next++], firstPositions[run] + (int) (key - firstKeys[run]));
            }
        }
    }

    @Override
    public long retainedBytes() {
        return (long) RUN_BYTES * firstKeys.length;
    }

    private long lastKey(int run) {
        return firstKeys[run] + lengths[run] - 1;
    }

    private void startRun(long key) {
        if (runs == firstKeys.length) {
            firstKeys = Arrays.copyOf(firstKeys, runs * 2);
            firstPositions = Arrays.copyOf(firstPositions, runs * 2);
            lengths = Arrays.copyOf(lengths, runs * 2);
        }
        firstKeys[runs] = key;
        firstPositions[runs] = nextPosition;
        lengths[runs++] = 1;
    }

    /** One or zero: the sign of the difference, put right where that overflows. */
    private static int isBelow(long left, long right) {
        long difference = left - right;
        return (int) ((difference ^ ((left ^ right) & (difference ^ left))) >>> (Long.SIZE - 1));
    }

    private static int[] select(int[] values, int[] origins) {
        int[] selected = new int[origins.length];
        for (int index = 0; index < origins.length; index++) {
            selected[index] = values[origins[index]];
        }
        return selected;
    }

    /** The first place after {@code from} whose value is at least the target, in time that follows the distance. */
    private static int leap(long[] sorted, int from, long target) {
        int step = 1;
        while (step < sorted.length - from && sorted[from + step] < target) {
            step *= 2;
        }
        int found = Arrays.binarySearch(sorted, from + step / 2, Math.min(sorted.length, from + step + 1), target);
        return found >= 0 ? found : -found - 1;
    }
}
