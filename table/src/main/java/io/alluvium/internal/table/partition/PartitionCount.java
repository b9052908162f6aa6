package io.alluvium.internal.table.partition;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.table.keys.KeyDictionary;
import io.alluvium.internal.table.keys.KeyEncoder;
import java.util.List;

/** Counts the partitions that rows fall into. For one thread. */
public final class PartitionCount {
    private final Partitioning partitioning;
    private final KeyEncoder encoder = KeyEncoder.exact();
    private KeyDictionary seen = new KeyDictionary();

    public PartitionCount(Partitioning partitioning) {
        this.partitioning = partitioning;
    }

    /** Returns the count so far, which is 0 for a table without partition columns. The rows need no derived ones. */
    public int add(StructVector rows) {
        if (!partitioning.isEmpty() && rows.size() > 0) {
            number(rows);
        }
        return seen.size();
    }

    /** Counts them too, and returns the number of each row's partition: 0 for the first that was ever seen. */
    public int[] number(StructVector rows) {
        StructVector whole = DerivedColumns.addTo(rows, partitioning);
        List<Vector> columns = partitioning.names().stream()
                .map(whole.schema()::indexOf)
                .filter(index -> index >= 0)
                .map(whole::child)
                .toList();
        return seen.addAll(encoder.encode(columns, rows.size()));
    }

    public void clear() {
        seen = new KeyDictionary();
    }
}
