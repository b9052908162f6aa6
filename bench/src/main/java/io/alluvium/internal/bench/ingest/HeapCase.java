package io.alluvium.internal.bench.ingest;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Usage;
import io.alluvium.internal.bench.workload.Lineitem;

/** Shows that memory follows the budget and not the input. */
public final class HeapCase implements Case {
    @Override
    public String name() {
        return "heap";
    }

    @Override
    public String description() {
        return "lineitem, and ten times as much, in the same 1 GB heap";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Usage startUp = ingest(bench, IngestRun.START_UP_ROWS);
        Comparison comparison = new Comparison("rows", "net CPU s", "net CPU ns per row", "peak MB");
        for (int rows : new int[] {bench.scaled(12_000_000), bench.scaled(120_000_000)}) {
            Usage net = ingest(bench, rows).netOf(startUp);
            comparison.add(rows, net.cpuSeconds(), Math.round(net.cpuSeconds() * 1e9 / rows), net.peakBytes() >> 20);
        }
        comparison.print();
    }

    private static Usage ingest(Bench bench, int rows) throws Exception {
        return IngestRun.of(bench, Ingester.ALLUVIUM, new Lineitem(), rows, launcher -> launcher.withHeap("1g"))
                .usage();
    }
}
