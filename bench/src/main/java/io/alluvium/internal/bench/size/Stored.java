package io.alluvium.internal.bench.size;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.commit.Append;
import io.alluvium.internal.table.commit.CheckedRows;
import io.alluvium.internal.table.commit.NewRows;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.parquet.io.LocalInputFile;

/**
 * A table that Alluvium's writer made of a dataset.
 *
 * @param nanosPerRow the writing thread's CPU time, from vectors to durable files
 */
record Stored(Path folder, long bytes, long nanosPerRow) {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    static Stored write(Path source, Path folder, WriteMode mode, Map<String, String> settings) throws IOException {
        Table table = Table.open(TableLocation.of(folder));
        try (RowgroupFileReader file = RowgroupFileReader.open(new LocalInputFile(source))) {
            Alter.define(table, TableDefinition.of(file.schema()).withSettings(settings));
            try (TableWriter writer = new TableWriter(table.snapshot(), mode, new BufferPool(Long.MAX_VALUE))) {
                long nanos = 0;
                for (int rowgroup = 0; rowgroup < file.rowgroupCount(); rowgroup++) {
                    RowgroupReader batches = file.read(rowgroup, file.schema());
                    for (StructVector batch = batches.next(); batch != null; batch = batches.next()) {
                        nanos -= THREADS.getCurrentThreadCpuTime();
                        writer.write(batch);
                        nanos += THREADS.getCurrentThreadCpuTime();
                    }
                }
                nanos -= THREADS.getCurrentThreadCpuTime();
                WrittenFiles files = writer.flush();
                nanos += THREADS.getCurrentThreadCpuTime();
                new Append(NewRows.of(List.of(CheckedRows.of(files, Map.of()))))
                        .commit(table, attempt -> Notes.of("WRITE"));
                return new Stored(folder, table.snapshot().bytes(), nanos / file.rows());
            }
        }
    }
}
