package io.alluvium.internal.bench.flink;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LongSummaryStatistics;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.table.source.ReadBuilder;

/** Scans a table of orders three times with Paimon's own reader, as Paimon has no connector for our Spark. */
public final class PaimonScan {
    private static final int VERSION_COLUMN = 1;

    private PaimonScan() {}

    /** Takes the table, and a file for its rows, its checksum and the last scan's CPU nanoseconds. */
    public static void main(String[] arguments) throws Exception {
        try (Catalog catalog = PaimonIngest.catalog(Path.of(arguments[0]))) {
            ReadBuilder table = catalog.getTable(PaimonIngest.TABLE).newReadBuilder();
            for (int scan = 0; scan < 3; scan++) {
                Duration before = cpu();
                LongSummaryStatistics versions = new LongSummaryStatistics();
                table.newRead()
                        .createReader(table.newScan().plan())
                        .forEachRemaining(row -> versions.accept(row.getLong(VERSION_COLUMN)));
                long nanoseconds = cpu().minus(before).toNanos();
                Files.writeString(
                        Path.of(arguments[1]), versions.getCount() + " " + versions.getSum() + " " + nanoseconds);
            }
        }
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
