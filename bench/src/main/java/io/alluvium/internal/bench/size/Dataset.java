package io.alluvium.internal.bench.size;

import io.alluvium.internal.bench.workload.DecodedRows;
import io.alluvium.internal.bench.workload.Lineitem;
import io.alluvium.internal.bench.workload.ShopEvents;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.vector.StructVector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Rows that every contender stores.
 *
 * @param scanned the columns that the scan reads, as DuckDB's {@code COLUMNS} takes them
 */
record Dataset(String name, int rows, Generator generator, String scanned) {
    private static final int ROWGROUP = 1 << 20;

    static final List<Dataset> ALL = List.of(
            new Dataset("lineitem", 2 * ROWGROUP, rows -> DecodedRows.of(new Lineitem(), rows), "*"),
            new Dataset("event-log", 2 * ROWGROUP, EventLog::generate, "*"),
            new Dataset("shop", ROWGROUP, rows -> DecodedRows.of(new ShopEvents("avro"), rows), "*"),
            new Dataset("longs", ROWGROUP, rows -> Generated.varied(PrimitiveType.LONG, rows), "*"),
            new Dataset("doubles", ROWGROUP, rows -> Generated.varied(PrimitiveType.DOUBLE, rows), "*"),
            new Dataset("strings", ROWGROUP, rows -> Generated.varied(PrimitiveType.STRING, rows), "*"),
            new Dataset("10-of-1000", 30_000, Generated::thousandColumns, "'^c50[0-9]$'"),
            new Dataset("float-arrays", 100_000, Generated::floatArrays, "*"));

    interface Generator {
        StructVector generate(int rows) throws IOException;
    }

    /** As one Parquet file, which is there whole or not at all. */
    void write(Path file, int count) throws IOException {
        StructVector generated = generator.generate(count);
        Path partial = file.resolveSibling("partial.parquet");
        Files.deleteIfExists(partial);
        try (RowgroupFileWriter writer =
                new RowgroupFileWriter(Files.newOutputStream(partial), generated.schema(), WriteOptions.DELTASTORE)) {
            for (int from = 0; from < count; from += ROWGROUP / 4) {
                writer.write(generated, from, Math.min(count, from + ROWGROUP / 4));
            }
            writer.finish();
        }
        Files.move(partial, file);
    }
}
