package io.alluvium.internal.bench.ingest;

import static io.alluvium.internal.bench.workload.Workload.START_UP_ROWS;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Figures;
import io.alluvium.internal.bench.workload.Lineitem;
import io.alluvium.internal.bench.workload.Partitioned;
import io.alluvium.internal.bench.workload.ShopEvents;
import io.alluvium.internal.bench.workload.Wide;
import io.alluvium.internal.bench.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Each contender pours the same topic into a new table. */
public final class IngestCase implements Case {
    private final String name;
    private final String description;
    private final Workload workload;
    private final int fullRows;
    private final Ingester.Terms terms;

    private IngestCase(String name, String description, Workload workload, int fullRows) {
        this(name, description, workload, fullRows, Ingester.Terms.backlog(List.of()));
    }

    private IngestCase(String name, String description, Workload workload, int fullRows, Ingester.Terms terms) {
        this.name = name;
        this.description = description;
        this.workload = workload;
        this.fullRows = fullRows;
        this.terms = terms;
    }

    private record Results(Ingester contender, List<IngestRun> startUps, List<IngestRun> runs) {
        Figures cpuSeconds() {
            return Figures.of(runs, run -> run.usage().cpuSeconds());
        }

        Figures netCpuSeconds() {
            return cpuSeconds()
                    .less(Figures.of(startUps, run -> run.usage().cpuSeconds()).median());
        }
    }

    public static Case lineitem() {
        return new IngestCase("lineitem", "TPC-H lineitem as flat Avro", new Lineitem(), 12_000_000);
    }

    public static Case nestedAvro() {
        return new IngestCase("nested-avro", "Shop events as nested Avro", new ShopEvents("avro"), 6_000_000);
    }

    public static Case nestedJson() {
        return new IngestCase(
                "nested-json",
                "Shop events as nested JSON, and for Alluvium also without a schema",
                new ShopEvents("json"),
                6_000_000);
    }

    public static Case protobuf() {
        return new IngestCase("protobuf", "Shop events as Protobuf", new ShopEvents("protobuf"), 5_000_000);
    }

    public static Case wide() {
        return new IngestCase("wide", "200 columns of Avro", new Wide(), 1_200_000);
    }

    public static Case partitioned() {
        return new IngestCase(
                "partitioned",
                "lineitem into 100 table partitions",
                new Partitioned(new Lineitem(), 100, true),
                12_000_000);
    }

    public static Case clusterAvro() {
        return new IngestCase(
                "cluster-avro",
                "lineitem on a stock standalone Flink cluster",
                new Lineitem(),
                12_000_000,
                Ingester.Terms.backlogOnCluster());
    }

    public static Case clusterJson() {
        return new IngestCase(
                "cluster-json",
                "Shop events as JSON on that cluster",
                new ShopEvents("json"),
                6_000_000,
                Ingester.Terms.backlogOnCluster());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String description() {
        return description;
    }

    @Override
    public void run(Bench bench) throws Exception {
        int rows = bench.scaled(fullRows);
        List<Results> all = Stream.of(Ingester.values())
                .filter(contender -> bench.includes(contender.label))
                .filter(contender -> contender.isFlinkJob() || !terms.onCluster())
                .filter(contender ->
                        contender != Ingester.INFERRED || (workload.format().equals("json") && !terms.onCluster()))
                .map(contender -> new Results(contender, new ArrayList<>(), new ArrayList<>()))
                .toList();
        // Elsewhere compaction is a small part of the work.
        boolean compactsEach = !workload.partitionColumn().isEmpty();
        Leavings leavings = new Leavings();
        // Taking turns spreads the machine's slow minutes over all contenders.
        for (int round = 1; round <= bench.repeats(); round++) {
            for (Results results : all) {
                IngestRun startUp = IngestRun.of(bench, results.contender, workload, START_UP_ROWS, null, terms);
                IngestRun run = IngestRun.of(bench, results.contender, workload, rows, null, terms);
                results.startUps.add(startUp);
                results.runs.add(run);
                if (compactsEach) {
                    leavings.compactStartUp(startUp);
                }
                if (compactsEach || round == bench.repeats()) {
                    leavings.add(run, compactsEach);
                }
            }
        }
        System.out.printf("%,d rows. Net figures leave out a run of %,d.%n%n", rows, START_UP_ROWS);
        printCosts(rows, all);
        leavings.print();
    }

    private static void printCosts(int rows, List<Results> all) {
        double leastCpu = Figures.best(
                all.stream().filter(results -> results.contender.isPeer()).map(Results::netCpuSeconds));
        Comparison comparison = new Comparison(
                "", "wall s", "CPU s", "rows per CPU s", "net CPU s", "rows per net CPU s", "to best peer");
        for (Results results : all) {
            Figures net = results.netCpuSeconds();
            comparison.add(
                    results.contender.label,
                    Math.round(Figures.of(results.runs, run -> run.usage().wallSeconds())
                            .median()),
                    Math.round(results.cpuSeconds().median()),
                    Math.round(rows / results.cpuSeconds().median()),
                    net,
                    Math.round((rows - START_UP_ROWS) / net.median()),
                    leastCpu / net.median());
        }
        comparison.print();
    }
}
