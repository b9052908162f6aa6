package io.alluvium.internal.columnar.sort;

import io.alluvium.internal.columnar.vector.Vector;
import java.util.Arrays;
import java.util.List;

/** A stable sort of row numbers. A prefix of the first column travels with each, so most comparisons touch no vector. */
public final class MergeSort {
    private final SortColumn[] columns;
    private final int[] rows;
    private final long[] prefixes;
    private final int[] leftRows;
    private final long[] leftPrefixes;

    private MergeSort(List<Vector> vectors, int[] rows) {
        this.rows = rows;
        columns = vectors.stream().map(SortColumn::new).toArray(SortColumn[]::new);
        prefixes = new long[rows.length];
        Arrays.setAll(prefixes, index -> columns[0].prefix(rows[index]));
        leftRows = new int[rows.length / 2];
        leftPrefixes = new long[rows.length / 2];
    }

    /** The numbers of all rows, in the order of these columns. */
    public static int[] sort(List<Vector> columns) {
        int[] rows = new int[columns.get(0).size()];
        Arrays.setAll(rows, row -> row);
        new MergeSort(columns, rows).sortRange(0, rows.length);
        return rows;
    }

    private void sortRange(int from, int to) {
        if (to - from > 1) {
            int middle = (from + to) >>> 1;
            sortRange(from, middle);
            sortRange(middle, to);
            if (precedes(middle, prefixes[middle - 1], rows[middle - 1])) {
                merge(from, middle, to);
            }
        }
    }

    private void merge(int from, int middle, int to) {
        int leftCount = middle - from;
        System.arraycopy(rows, from, leftRows, 0, leftCount);
        System.arraycopy(prefixes, from, leftPrefixes, 0, leftCount);
        int right = middle;
        for (int left = 0, next = from; left < leftCount; next++) {
            if (right < to && precedes(right, leftPrefixes[left], leftRows[left])) {
                prefixes[next] = prefixes[right];
                rows[next] = rows[right++];
            } else {
                prefixes[next] = leftPrefixes[left];
                rows[next] = leftRows[left++];
            }
        }
    }

    private boolean precedes(int index, long otherPrefix, int otherRow) {
        if (prefixes[index] != otherPrefix) {
            return prefixes[index] < otherPrefix;
        }
        for (SortColumn column : columns) {
            int order = column.compare(rows[index], otherRow);
            if (order != 0) {
                return order < 0;
            }
        }
        return false;
    }
}
