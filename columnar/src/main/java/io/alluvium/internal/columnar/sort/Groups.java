package io.alluvium.internal.columnar.sort;

import io.alluvium.internal.columnar.encoding.DictionaryBuilder;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** The sets of rows that are equal in some columns, told apart by a 64-bit hash with a seed of its own. */
public record Groups(List<Vector> columns, DictionaryBuilder hashes) {
    private static final int STEP = 2048;

    /** Empty if there are more than {@code most} groups. */
    public static Optional<Groups> of(List<Vector> columns, int most) {
        int rows = columns.get(0).size();
        List<SortColumn> hashed = columns.stream().map(SortColumn::new).toList();
        long seed = ThreadLocalRandom.current().nextLong();
        long[] step = new long[STEP];
        DictionaryBuilder hashes = new DictionaryBuilder();
        hashes.reset(rows);
        for (int from = 0; from < rows && hashes.size() <= most; from += STEP) {
            int length = Math.min(STEP, rows - from);
            Arrays.fill(step, seed);
            for (SortColumn column : hashed) {
                column.hash(from, length, step);
            }
            hashes.add(step, 0, length);
        }
        return hashes.size() <= most ? Optional.of(new Groups(columns, hashes)) : Optional.empty();
    }

    /**
     * Fills {@code sorted} with the rows by their groups, stably, and returns where each group's rows end.
     *
     * @param order all groups, as they are to follow each other
     */
    public static int[] arrange(int[] groupOfRow, int[] order, int[] sorted) {
        int[] next = new int[order.length];
        for (int row = 0; row < sorted.length; row++) {
            next[groupOfRow[row]]++;
        }
        int start = 0;
        for (int group : order) {
            int size = next[group];
            next[group] = start;
            start += size;
        }
        for (int row = 0; row < sorted.length; row++) {
            sorted[next[groupOfRow[row]]++] = row;
        }
        return next;
    }

    public int count() {
        return hashes.size();
    }

    /** Each row's group, numbered in order of appearance. */
    public int[] ids() {
        return hashes.ids();
    }

    /** The rows in order, equal ones as they came. Only one row of each group is compared, so few groups sort fast. */
    int[] sort() {
        int[] firstRows = new int[count()];
        Arrays.setAll(firstRows, hashes::firstPosition);
        List<Vector> firsts =
                columns.stream().map(column -> column.select(firstRows)).toList();
        int[] sorted = new int[columns.get(0).size()];
        arrange(ids(), MergeSort.sort(firsts), sorted);
        return sorted;
    }
}
