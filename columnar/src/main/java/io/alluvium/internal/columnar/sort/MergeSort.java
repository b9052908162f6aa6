package io.alluvium.internal.columnar.sort;

import io.alluvium.internal.columnar.vector.Vector;
import java.util.Arrays;
import java.util.List;

/**
 * A stable sort of row numbers, a column at a time. A prefix of that column travels with each, so most comparisons touch
 * no vector.
 */
public final class MergeSort {
    /** Addresses and paths share long beginnings. Past so many bytes, whole values are compared. */
    private static final int MOST_SKIPPED_BYTES = 64;

    private final SortColumn[] columns;
    private final int[] rows;
    private final long[] prefixes;
    private final int[] leftRows;
    private final long[] leftPrefixes;

    private MergeSort(List<Vector> vectors, int[] rows) {
        this.rows = rows;
        columns = vectors.stream().map(SortColumn::new).toArray(SortColumn[]::new);
        prefixes = new long[rows.length];
        leftRows = new int[rows.length / 2];
        leftPrefixes = new long[rows.length / 2];
    }

    /** The numbers of all rows, in the order of these columns. */
    public static int[] sort(List<Vector> columns) {
        int[] rows = new int[columns.get(0).size()];
        Arrays.setAll(rows, row -> row);
        new MergeSort(columns, rows).sortBy(0, 0, 0, rows.length);
        return rows;
    }

    /** Sorts rows that are equal in the columns before this one, and in so many bytes of it. */
    private void sortBy(int column, int skipped, int from, int to) {
        for (int index = from; index < to; index++) {
            prefixes[index] = columns[column].prefix(rows[index], skipped);
        }
        sortRange(from, to, columns.length);
        int start = from;
        for (int end = from + 1; end <= to; end++) {
            if (end == to || prefixes[end] != prefixes[start]) {
                sortTies(column, skipped, start, end);
                start = end;
            }
        }
    }

    private void sortTies(int column, int skipped, int from, int to) {
        int equalUpTo = from + 1;
        while (equalUpTo < to && columns[column].compare(rows[from], rows[equalUpTo]) == 0) {
            equalUpTo++;
        }
        if (equalUpTo < to && skipped < MOST_SKIPPED_BYTES) {
            sortBy(column, skipped + Long.BYTES, from, to);
        } else if (equalUpTo < to) {
            sortRange(from, to, column);
        } else if (to - from > 1 && column + 1 < columns.length) {
            sortBy(column + 1, 0, from, to);
        }
    }

    /** @param ties the first of the columns that decide between equal prefixes */
    private void sortRange(int from, int to, int ties) {
        if (to - from > 1) {
            int middle = (from + to) >>> 1;
            sortRange(from, middle, ties);
            sortRange(middle, to, ties);
            if (precedes(middle, prefixes[middle - 1], rows[middle - 1], ties)) {
                merge(from, middle, to, ties);
            }
        }
    }

    private void merge(int from, int middle, int to, int ties) {
        int leftCount = middle - from;
        System.arraycopy(rows, from, leftRows, 0, leftCount);
        System.arraycopy(prefixes, from, leftPrefixes, 0, leftCount);
        int right = middle;
        for (int left = 0, next = from; left < leftCount; next++) {
            if (right < to && precedes(right, leftPrefixes[left], leftRows[left], ties)) {
                prefixes[next] = prefixes[right];
                rows[next] = rows[right++];
            } else {
                prefixes[next] = leftPrefixes[left];
                rows[next] = leftRows[left++];
            }
        }
    }

    private boolean precedes(int index, long otherPrefix, int otherRow, int ties) {
        if (prefixes[index] != otherPrefix) {
            return prefixes[index] < otherPrefix;
        }
        for (int column = ties; column < columns.length; column++) {
            int order = columns[column].compare(rows[index], otherRow);
            if (order != 0) {
                return order < 0;
            }
        }
        return false;
    }
}
