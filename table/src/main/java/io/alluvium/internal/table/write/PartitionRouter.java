package io.alluvium.internal.table.write;

import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.deltalog.PartitionValues;
import io.alluvium.internal.table.keys.KeyDictionary;
import io.alluvium.internal.table.keys.KeyEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Divides a batch among partitions, with one hash look-up per row and objects only per partition. */
final class PartitionRouter {
    private final KeyEncoder encoder = new KeyEncoder();
    private int[] groupOfRow = new int[0];
    private int[] rowsByGroup = new int[0];

    interface Destination {
        /** Takes the rows that {@code rows[from]} to {@code rows[to - 1]} name, which are in their order of arrival. */
        void accept(Partition partition, int[] rows, int from, int to);
    }

    /** @param rows in the table's schema, with derived columns filled in */
    void route(StructVector rows, List<String> partitionColumns, Destination destination) {
        List<Integer> positions =
                partitionColumns.stream().map(rows.schema()::indexOf).toList();
        List<Vector> columns = positions.stream().map(rows::child).toList();
        int[] ends = group(encoder.encode(columns, rows.size()));
        for (int group = 0, from = 0; group < ends.length; from = ends[group++]) {
            Map<String, @Nullable String> values = new HashMap<>();
            for (int column = 0; column < columns.size(); column++) {
                Object value = Values.get(columns.get(column), rowsByGroup[from]);
                values.put(rows.schema().field(positions.get(column)).physicalName(), PartitionValues.format(value));
            }
            destination.accept(new Partition(values), rowsByGroup, from, ends[group]);
        }
    }

    /** Sorts the rows by key into {@link #rowsByGroup}, stably, and returns where each key's rows end. */
    private int[] group(BytesVector keys) {
        int rows = keys.size();
        if (groupOfRow.length < rows) {
            groupOfRow = new int[rows];
            rowsByGroup = new int[rows];
        }
        KeyDictionary groups = new KeyDictionary();
        for (int row = 0; row < rows; row++) {
            groupOfRow[row] = groups.add(keys, row);
        }
        int[] next = new int[groups.size()];
        for (int row = 0; row < rows; row++) {
            next[groupOfRow[row]]++;
        }
        for (int group = 0, start = 0; group < next.length; group++) {
            int count = next[group];
            next[group] = start;
            start += count;
        }
        for (int row = 0; row < rows; row++) {
            rowsByGroup[next[groupOfRow[row]]++] = row;
        }
        return next;
    }
}
