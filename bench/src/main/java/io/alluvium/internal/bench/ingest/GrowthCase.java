package io.alluvium.internal.bench.ingest;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Usage;
import io.alluvium.internal.bench.workload.Lineitem;
import io.alluvium.internal.bench.workload.Workload;
import java.util.List;

/** Shows that a second writer costs no more per row, and that memory follows the budget and not the input. */
public final class GrowthCase implements Case {
    private record Size(int writers, int rows) {}

    @Override
    public String name() {
        return "growth";
    }

    @Override
    public String description() {
        return "lineitem with one writer and two, and ten times as much, in a 1 GB heap";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int rows = bench.scaled(12_000_000);
        Usage startUp = ingest(bench, new Size(2, Workload.START_UP_ROWS));
        Comparison comparison =
                new Comparison("writers", "rows", "net CPU ns per row", "rows per net wall s", "peak MB");
        for (Size size : List.of(new Size(1, rows), new Size(2, rows), new Size(2, 10 * rows))) {
            Usage net = ingest(bench, size).netOf(startUp);
            comparison.add(
                    size.writers,
                    size.rows,
                    Math.round(net.cpuSeconds() * 1e9 / size.rows),
                    Math.round(size.rows / net.wallSeconds()),
                    net.peakBytes() >> 20);
        }
        comparison.print();
    }

    private static Usage ingest(Bench bench, Size size) throws Exception {
        List<String> options = List.of("--parallelism=" + size.writers);
        return bench.median(() -> IngestRun.of(bench, Ingester.ALLUVIUM, new Lineitem(), size.rows, "1g", options)
                .usage());
    }
}
