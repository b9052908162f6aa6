package io.alluvium.internal.compaction.cluster;

import io.alluvium.internal.columnar.sort.MergeSort;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.keys.KeyEncoder;
import java.util.List;
import java.util.function.Consumer;

/** Rows on their way through a sort, each with its key and with its number among the rows that went in. */
public record KeyedRows(StructVector all) {
    private static final int BATCH_ROWS = 4096;
    private static final long BATCH_BYTES = 4 << 20;

    static StructType schema(StructType rows) {
        return StructType.of(
                new Field("row", rows, false),
                new Field("key", PrimitiveType.BINARY, false),
                new Field("origin", PrimitiveType.LONG, false));
    }

    public StructVector rows() {
        return (StructVector) all.child(0);
    }

    BytesVector keys() {
        return (BytesVector) all.child(1);
    }

    public LongVector origins() {
        return (LongVector) all.child(2);
    }

    int size() {
        return all.size();
    }

    int compare(int row, KeyedRows other, int otherRow) {
        int order = KeyEncoder.compare(keys(), row, other.keys(), otherRow);
        return order != 0
                ? order
                : Long.compare(origins().get(row), other.origins().get(otherRow));
    }

    /** Hands the rows over in the order of their keys, a batch at a time, and drops them. */
    void drainSorted(Consumer<KeyedRows> batches) {
        int[] order = MergeSort.sort(List.of(keys()));
        long fitting = BATCH_BYTES * size() / Math.max(1, all.usedBytes(0, size()));
        int step = (int) Math.max(1, Math.min(BATCH_ROWS, fitting));
        StructVector batch = new StructVector(all.schema());
        for (int from = 0; from < order.length; from += step) {
            batch.clear();
            batch.appendSelected(all, order, from, Math.min(order.length, from + step));
            batches.accept(new KeyedRows(batch));
        }
        all.clear();
    }
}
