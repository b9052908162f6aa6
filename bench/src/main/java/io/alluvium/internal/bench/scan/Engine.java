package io.alluvium.internal.bench.scan;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.sun.management.OperatingSystemMXBean;
import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.OfflineDuckDb;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.skipping.Pruner;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** The readers, each with two threads and one session for all its queries. */
enum Engine {
    DUCKDB("DuckDB"),
    SPARK("Spark");

    final String label;

    record Timing(long cpuNanos, long elapsedNanos, String answer) {}

    Engine(String label) {
        this.label = label;
    }

    /** DuckDB reads Delta only with an extension that it would download, so it is given the files that the log admits. */
    String sql(ScanQuery query, Path table) {
        if (this == SPARK) {
            return query.on("delta.`" + table + "`");
        }
        TableSnapshot snapshot = Table.open(TableLocation.of(table)).snapshot();
        Pruner pruner = Pruner.of(RowFilter.parse(query.filter, snapshot.schema()));
        return query.on(snapshot.files().stream()
                .filter(file -> pruner.skips(file).isEmpty())
                .map(file -> "'" + table.resolve(file.storagePath()).toString().replace("'", "''") + "'")
                .collect(joining(",", "read_parquet([", "])")));
    }

    List<Timing> run(Bench bench, List<String> queries) throws IOException, InterruptedException, SQLException {
        return this == SPARK ? inSpark(bench, queries) : inDuckDb(queries);
    }

    private static List<Timing> inSpark(Bench bench, List<String> queries) throws IOException, InterruptedException {
        Path folder = bench.emptyFolder("scans-spark");
        Path results = folder.resolve("results.tsv");
        bench.launcher(folder)
                .peer(
                        "spark",
                        "io.alluvium.internal.bench.spark.SparkQueries",
                        Files.write(folder.resolve("queries.sql"), queries),
                        results);
        return Files.readAllLines(results).stream()
                .map(Splitter.on('\t')::splitToList)
                .map(fields -> new Timing(Long.parseLong(fields.get(0)), Long.parseLong(fields.get(1)), fields.get(2)))
                .toList();
    }

    private static List<Timing> inDuckDb(List<String> queries) throws SQLException {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        List<Timing> timings = new ArrayList<>();
        try (Connection connection = OfflineDuckDb.connect(2);
                Statement statement = connection.createStatement()) {
            for (String sql : queries) {
                long cpu = system.getProcessCpuTime();
                long start = System.nanoTime();
                String answer = spell(statement.executeQuery(sql));
                timings.add(new Timing(system.getProcessCpuTime() - cpu, System.nanoTime() - start, answer));
            }
        }
        return timings;
    }

    private static String spell(ResultSet result) throws SQLException {
        StringJoiner rows = new StringJoiner(";");
        while (result.next()) {
            StringJoiner row = new StringJoiner(",");
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                row.add(result.getString(column));
            }
            rows.add(row.toString());
        }
        return rows.toString();
    }
}
