package io.alluvium.internal.table.write;

import io.alluvium.internal.columnar.sort.Groups;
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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Divides a batch among partitions, with one hash look-up per row and objects only per partition. */
public final class PartitionRouter {
    private final KeyEncoder encoder = KeyEncoder.exact();

    public interface Destination {
        /** Takes the rows that {@code rows[from]} to {@code rows[to - 1]} name, which are in their order of arrival. */
        void accept(Partition partition, int[] rows, int from, int to);
    }

    /** @param rows in the table's schema, with derived columns filled in */
    public void route(StructVector rows, List<String> partitionColumns, Destination destination) {
        List<Integer> positions =
                partitionColumns.stream().map(rows.schema()::indexOf).toList();
        List<Vector> columns = positions.stream().map(rows::child).toList();
        BytesVector keys = encoder.encode(columns, rows.size());
        KeyDictionary groups = new KeyDictionary();
        int[] groupOfRow = groups.addAll(keys);
        int[] rowsByGroup = new int[rows.size()];
        int[] ends =
                Groups.arrange(groupOfRow, IntStream.range(0, groups.size()).toArray(), rowsByGroup);
        for (int group = 0, from = 0; group < ends.length; from = ends[group++]) {
            Map<String, @Nullable String> values = new HashMap<>();
            for (int column = 0; column < columns.size(); column++) {
                Object value = Values.get(columns.get(column), rowsByGroup[from]);
                values.put(rows.schema().field(positions.get(column)).physicalName(), PartitionValues.format(value));
            }
            destination.accept(new Partition(values), rowsByGroup, from, ends[group]);
        }
    }
}
