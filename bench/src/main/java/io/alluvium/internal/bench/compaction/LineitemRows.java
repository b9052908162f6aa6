package io.alluvium.internal.bench.compaction;

import io.alluvium.internal.bench.workload.DecodedRows;
import io.alluvium.internal.bench.workload.Lineitem;
import io.alluvium.internal.columnar.vector.StructVector;
import java.io.IOException;

/** TPC-H lineitem as vectors, for cases that write to a table without Kafka. */
public final class LineitemRows {
    private LineitemRows() {}

    public static StructVector generate(int rows) throws IOException {
        return DecodedRows.of(new Lineitem(), rows);
    }

    public static StructVector slice(StructVector rows, int from, int to) {
        StructVector slice = new StructVector(rows.schema());
        slice.appendRange(rows, from, to);
        return slice;
    }
}
