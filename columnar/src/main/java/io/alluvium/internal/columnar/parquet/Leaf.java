package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.List;

/**
 * The values that become one segment.
 *
 * @param lists those between the rows and the values, outermost first
 */
record Leaf(SchemaNode node, Vector vector, Levels levels, List<ListVector> lists) {
    /** Where a page ends that starts at row {@code from}: after one row at least, and else within the byte limit. */
    int pageEnd(int from, int maxEnd, long maxBytes) {
        int low = from + 1;
        int high = maxEnd;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (vector.usedBytes(slot(from), slot(middle)) <= maxBytes) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    private int slot(int row) {
        int slot = row;
        for (ListVector list : lists) {
            slot = list.offsets()[slot];
        }
        return slot;
    }
}
