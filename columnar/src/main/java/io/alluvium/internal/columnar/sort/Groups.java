package io.alluvium.internal.columnar.sort;

import io.alluvium.internal.columnar.encoding.DictionaryBuilder;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** The sets of rows that are equal in some columns, told apart by a 64-bit hash with a seed of its own. */
public final class Groups {
    private static final int STEP = 2048;

    private final List<Vector> columns;
    private final int rows;
    private final DictionaryBuilder dictionary = new DictionaryBuilder();

    private Groups(List<Vector> columns) {
        this.columns = columns;
        rows = columns.get(0).size();
    }

    /** Empty if there are more than {@code most} groups. */
    public static Optional<Groups> of(List<Vector> columns, int most) {
        Groups groups = new Groups(columns);
        return groups.find(most) ? Optional.of(groups) : Optional.empty();
    }

    public int count() {
        return dictionary.size();
    }

    /** Each row's group, numbered in order of appearance. */
    public int[] ids() {
        return dictionary.ids();
    }

    /** The rows in order, equal ones as they came. Only one row of each group is compared, so few groups sort fast. */
    int[] sort() {
        int[] firstRows = new int[count()];
        Arrays.setAll(firstRows, dictionary::firstPosition);
        int[] ids = ids();
        int[] next = new int[count()];
        for (int row = 0; row < rows; row++) {
            next[ids[row]]++;
        }
        int start = 0;
        for (int group : MergeSort.sort(
                columns.stream().map(column -> select(column, firstRows)).toList())) {
            int size = next[group];
            next[group] = start;
            start += size;
        }
        int[] sorted = new int[rows];
        for (int row = 0; row < rows; row++) {
            sorted[next[ids[row]]++] = row;
        }
        return sorted;
    }

    static Vector select(Vector column, int[] rows) {
        Vector copy = Vector.of(column.type());
        copy.appendSelected(column, rows, 0, rows.length);
        return copy;
    }

    private boolean find(int most) {
        List<SortColumn> hashed = columns.stream().map(SortColumn::new).toList();
        long seed = ThreadLocalRandom.current().nextLong();
        long[] hashes = new long[STEP];
        dictionary.reset(rows);
        for (int from = 0; from < rows && count() <= most; from += STEP) {
            int length = Math.min(STEP, rows - from);
            Arrays.fill(hashes, seed);
            for (SortColumn column : hashed) {
                column.hash(from, length, hashes);
            }
            dictionary.add(hashes, 0, length);
        }
        return count() <= most;
    }
}
