package io.alluvium.internal.bench.ingest;

import static com.google.common.base.Preconditions.checkState;
import static io.alluvium.internal.bench.workload.Workload.START_UP_ROWS;
import static java.util.stream.Collectors.joining;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Broker;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Figures;
import io.alluvium.internal.bench.frame.Launcher;
import io.alluvium.internal.bench.frame.OfflineDuckDb;
import io.alluvium.internal.bench.frame.TableFacts;
import io.alluvium.internal.bench.workload.Lineitem;
import io.alluvium.internal.bench.workload.Partitioned;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Alluvium alone pours one topic as it is, into ten tables, and through a select list. */
public final class ShapingCase implements Case {
    private static final int ROUTES = 10;

    /** DuckDB reads it as Spark does, and so can tell what the table has to hold. */
    private static final String SELECT = "l_orderkey AS order_id, l_partkey AS part_id,"
            + " CAST(l_suppkey AS INT) AS supplier_id, CAST(l_linenumber AS BIGINT) AS line,"
            + " CAST(l_quantity AS INT) AS quantity, CAST(l_extendedprice AS DECIMAL(18, 2)) AS price,"
            + " CAST(l_discount AS DOUBLE) AS discount, l_tax AS tax, l_returnflag AS return_flag,"
            + " l_linestatus AS status, CAST(l_shipdate AS TIMESTAMP) AS shipped, l_commitdate AS promised,"
            + " l_receiptdate AS received, l_shipinstruct AS instructions, l_shipmode AS carrier,"
            + " l_comment AS remark, CAST(region AS STRING) AS region";

    @Override
    public String name() {
        return "shaping";
    }

    @Override
    public String description() {
        return "What routing to ten tables and a select list add to lineitem";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int rows = bench.scaled(12_000_000);
        List<String> jobs = Stream.of("plain", "routed", "selected")
                .filter(job -> job.equals("plain") || bench.includes(job))
                .toList();
        List<List<Double>> net =
                jobs.stream().<List<Double>>map(job -> new ArrayList<>()).toList();
        for (int round = 0; round < bench.repeats(); round++) {
            List<Double> startUps = pour(bench, jobs, START_UP_ROWS);
            List<Double> runs = pour(bench, jobs, rows);
            for (int job = 0; job < jobs.size(); job++) {
                net.get(job).add(runs.get(job) - startUps.get(job));
            }
        }
        System.out.printf("%,d rows. Net figures leave out a run of %,d.%n%n", rows, START_UP_ROWS);
        Comparison comparison = new Comparison("", "net CPU s", "rows per net CPU s", "CPU to plain");
        for (int job = 0; job < jobs.size(); job++) {
            Figures cost = new Figures(net.get(job));
            comparison.add(
                    jobs.get(job),
                    cost,
                    Math.round((rows - START_UP_ROWS) / cost.median()),
                    cost.median() / new Figures(net.get(0)).median());
        }
        comparison.print();
    }

    /** The CPU seconds of each job. The plain one is checked against the topic, and the others against it. */
    private static List<Double> pour(Bench bench, List<String> jobs, int rows) throws Exception {
        IngestRun first = IngestRun.of(bench, Ingester.ALLUVIUM, new Partitioned(new Lineitem(), ROUTES, false), rows);
        Broker.Topic topic = first.topic();
        String plain = rowsOf(Ingester.table(first.launcher()));
        List<Double> costs = new ArrayList<>(List.of(first.usage().cpuSeconds()));
        for (String job : jobs.subList(1, jobs.size())) {
            Launcher launcher = bench.launcher(bench.emptyFolder(topic.name() + "-" + job));
            Path table = Ingester.table(launcher);
            boolean routed = job.equals("routed");
            List<String> options = routed
                    ? List.of("--route-by=region", "--table=" + table + "/{route}")
                    : List.of("--select=" + SELECT);
            costs.add(Ingester.ALLUVIUM
                    .run(launcher, bench.broker(), topic, Ingester.Terms.backlog(options))
                    .cpuSeconds());
            if (routed) {
                for (int route = 0; route < ROUTES; route++) {
                    check(table.resolve(Integer.toString(route)), "FROM " + plain + " WHERE region = " + route);
                }
            } else {
                check(table, "SELECT " + SELECT + " FROM " + plain);
            }
        }
        return costs;
    }

    private static void check(Path table, String expected) throws IOException, SQLException {
        String digest = "(SELECT (count(*), sum(hash(*COLUMNS(*)))) FROM %s)";
        try (Connection duckDb = OfflineDuckDb.connect(2);
                Statement statement = duckDb.createStatement();
                ResultSet same = statement.executeQuery(
                        "SELECT " + digest.formatted(rowsOf(table)) + " = " + digest.formatted("(" + expected + ")"))) {
            checkState(same.next() && same.getBoolean(1), "%s does not hold the rows of: %s", table, expected);
        }
    }

    private static String rowsOf(Path table) throws IOException {
        return TableFacts.liveFiles(table).stream()
                .map(file -> "'" + file.toString().replace("'", "''") + "'")
                .collect(joining(", ", "read_parquet([", "])"));
    }
}
