package io.alluvium.internal.bench.size;

import static java.util.stream.Collectors.joining;

import io.alluvium.internal.bench.frame.OfflineDuckDb;
import io.alluvium.internal.bench.frame.TableFacts;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Reads every value of some columns in DuckDB, which with one thread works on the caller's. */
final class Scanner {
    private static final int RUNS = 2;

    private Scanner() {}

    /** @param checksums the sum of each column's hashes, which does not depend on the order of the rows */
    record Scan(long cpuMillis, List<String> checksums) {}

    /** The faster of two runs. */
    static Scan scan(Path table, String columns) throws IOException, SQLException {
        String files = TableFacts.liveFiles(table).stream()
                .map(file -> "'" + file.toString().replace("'", "''") + "'")
                .collect(joining(","));
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        List<String> checksums = new ArrayList<>();
        try (Connection connection = OfflineDuckDb.connect(1);
                Statement statement = connection.createStatement()) {
            for (int run = 0; run < RUNS; run++) {
                long start = threads.getCurrentThreadCpuTime();
                try (ResultSet sums = statement.executeQuery(
                        "SELECT sum(hash(COLUMNS(" + columns + "))) FROM read_parquet([" + files + "])")) {
                    least = Math.min(least, threads.getCurrentThreadCpuTime() - start);
                    sums.next();
                    checksums.clear();
                    for (int column = 1; column <= sums.getMetaData().getColumnCount(); column++) {
                        checksums.add(sums.getString(column));
                    }
                }
            }
        }
        return new Scan(least / 1_000_000, checksums);
    }
}
