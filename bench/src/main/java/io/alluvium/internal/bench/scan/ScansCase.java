package io.alluvium.internal.bench.scan;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Figures;
import io.alluvium.internal.bench.frame.TableFacts;
import io.alluvium.internal.bench.scan.Engine.Timing;
import io.alluvium.internal.bench.workload.Lineitem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The same queries on three tables of the same commits: ours, Spark's, and Spark's after its OPTIMIZE. */
public final class ScansCase implements Case {
    /** DuckDB's queries take so few ticks of the CPU clock that they need more rounds. */
    private static final int DUCKDB_ROUNDS_PER_REPEAT = 3;

    private record Run(ScanQuery query, Path table) {}

    @Override
    public String name() {
        return "scans";
    }

    @Override
    public String description() {
        return "Scans and filters in DuckDB and Spark after 1,000 small commits";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int commits = bench.scaled(1000);
        List<Path> tables = write(bench, commits);
        System.out.printf("%,d commits of %,d rows.%n%n", commits, SmallCommits.COMMIT_ROWS);
        Comparison shapes = new Comparison("", "files", "bytes");
        for (int table = 0; table < tables.size(); table++) {
            TableFacts facts = TableFacts.of(tables.get(table), new Lineitem().checksumColumn());
            shapes.add(List.of("Alluvium", "Spark", "Optimized").get(table), facts.files(), facts.bytes());
        }
        shapes.print();
        Map<ScanQuery, String> answers = new EnumMap<>(ScanQuery.class);
        for (Engine engine : Engine.values()) {
            if (bench.includes(engine.label)) {
                ListMultimap<Run, Timing> timings = measure(bench, engine, tables);
                timings.forEach((run, timing) -> {
                    String agreed = answers.computeIfAbsent(run.query, query -> timing.answer());
                    checkState(
                            agreed.equals(timing.answer()),
                            "%s answers %s with %s, not %s",
                            engine,
                            run,
                            timing,
                            agreed);
                });
                print(engine.label + ", CPU ms", tables, timings, Timing::cpuNanos);
                print(engine.label + ", elapsed ms", tables, timings, Timing::elapsedNanos);
            }
        }
    }

    private static List<Path> write(Bench bench, int commits) throws Exception {
        SmallCommits writers = new SmallCommits(bench, commits);
        Path bySpark = writers.bySpark();
        return List.of(writers.byAlluvium(), bySpark, writers.optimized(bySpark));
    }

    /** A first round warms up. The tables take turns within each query, and each round starts with another. */
    private static ListMultimap<Run, Timing> measure(Bench bench, Engine engine, List<Path> tables) throws Exception {
        int rounds = bench.repeats() * (engine == Engine.DUCKDB ? DUCKDB_ROUNDS_PER_REPEAT : 1);
        List<Path> order = new ArrayList<>(tables);
        List<Run> runs = new ArrayList<>();
        for (int round = 0; round <= rounds; round++) {
            for (ScanQuery query : ScanQuery.values()) {
                order.forEach(table -> runs.add(new Run(query, table)));
            }
            Collections.rotate(order, 1);
        }
        Map<Run, String> sql = Maps.toMap(runs, run -> engine.sql(run.query, run.table));
        List<Timing> all = engine.run(bench, runs.stream().map(sql::get).toList());
        ListMultimap<Run, Timing> timings = ArrayListMultimap.create();
        for (int index = sql.size(); index < runs.size(); index++) {
            timings.put(runs.get(index), all.get(index));
        }
        return timings;
    }

    private static void print(
            String title, List<Path> tables, ListMultimap<Run, Timing> timings, ToDoubleFunction<Timing> nanos) {
        Comparison comparison =
                new Comparison(title, "Alluvium", "Spark", "Optimized", "Spark to Alluvium", "Optimized to Alluvium");
        double[] totals = new double[tables.size()];
        for (ScanQuery query : ScanQuery.values()) {
            double[] millis = tables.stream()
                    .mapToDouble(table -> Figures.of(timings.get(new Run(query, table)), nanos)
                                    .median()
                            / 1e6)
                    .toArray();
            add(comparison, query.label, millis);
            Arrays.setAll(totals, table -> totals[table] + millis[table]);
        }
        add(comparison, "All five", totals);
        System.out.println();
        comparison.print();
    }

    private static void add(Comparison comparison, String label, double[] millis) {
        comparison.add(
                label,
                Math.round(millis[0]),
                Math.round(millis[1]),
                Math.round(millis[2]),
                millis[1] / millis[0],
                millis[2] / millis[0]);
    }
}
