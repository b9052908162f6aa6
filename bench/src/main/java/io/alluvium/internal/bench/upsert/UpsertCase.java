package io.alluvium.internal.bench.upsert;

import static io.alluvium.internal.bench.workload.Workload.START_UP_ROWS;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Figures;
import io.alluvium.internal.bench.frame.Usage;
import io.alluvium.internal.bench.workload.OrderChanges;
import io.alluvium.internal.bench.workload.Orders;
import io.alluvium.internal.bench.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** What it costs to keep a keyed table current, and what that leaves for its readers to do. */
public record UpsertCase(
        @Override String name, @Override String description, boolean uuids, Function<Orders, Workload> encoding)
        implements Case {

    private record Results(Upserter upserter, UpsertRun tiny, UpsertRun full, List<Usage> startUps, List<Usage> runs) {
        Figures netCpuSeconds() {
            return Figures.of(runs, Usage::cpuSeconds)
                    .less(Figures.of(startUps, Usage::cpuSeconds).median());
        }
    }

    public static Case serialKeys() {
        return new UpsertCase(
                "upserts", "Skewed updates into a keyed table, and a scan afterwards", false, updates -> updates);
    }

    public static Case uuidKeys() {
        return new UpsertCase("uuid-upserts", "The same, with random UUIDs for keys", true, updates -> updates);
    }

    public static Case debezium() {
        return new UpsertCase(
                "debezium",
                "The updates by serial keys as Debezium's JSON with embedded schemas",
                false,
                OrderChanges::new);
    }

    @Override
    public void run(Bench bench) throws Exception {
        int rows = bench.scaled(10_000_000);
        int changes = bench.scaled(2_000_000);
        int step = bench.scaled(100_000);
        List<Results> all = new ArrayList<>();
        for (Upserter upserter : Upserter.values()) {
            if (bench.includes(upserter.label)) {
                UpsertRun tiny = new UpsertRun(bench, upserter, this, START_UP_ROWS, 64, 64);
                UpsertRun full = new UpsertRun(bench, upserter, this, rows, changes, step);
                all.add(new Results(upserter, tiny, full, new ArrayList<>(), new ArrayList<>()));
            }
        }
        for (int round = 0; round < bench.repeats(); round++) {
            for (Results results : all) {
                results.startUps.add(results.tiny.measure());
                results.runs.add(results.full.measure());
            }
        }
        double leastCpu = Figures.best(
                all.stream().filter(results -> results.upserter.isPeer()).map(Results::netCpuSeconds));
        Comparison comparison = new Comparison(
                "", "CPU s", "net CPU s", "peak MB", "changes per net CPU s", "to best peer", "scan CPU s");
        for (Results results : all) {
            Figures net = results.netCpuSeconds();
            comparison.add(
                    results.upserter.label,
                    Figures.of(results.runs, Usage::cpuSeconds).median(),
                    net,
                    Math.round(Figures.of(results.runs, run -> run.peakBytes() >> 20)
                            .median()),
                    Math.round(changes / net.median()),
                    leastCpu / net.median(),
                    results.full.scan());
        }
        System.out.printf("%,d updates into %,d rows, committed every %,d.%n%n", changes, rows, step);
        comparison.print();
    }
}
