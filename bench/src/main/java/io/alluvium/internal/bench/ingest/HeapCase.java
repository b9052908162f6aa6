package io.alluvium.internal.bench.ingest;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Launcher;
import io.alluvium.internal.bench.workload.Lineitem;
import java.util.List;

/** Gives each contender a larger heap until it gets through. */
public final class HeapCase implements Case {
    private static final List<Integer> MEGABYTES = List.of(128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 4096);

    @Override
    public String name() {
        return "heap";
    }

    @Override
    public String description() {
        return "The smallest heap, from 128 MB up, in which lineitem gets through";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Comparison comparison =
                new Comparison("", "heap MB", "peak MB of the process", "CPU s", "files", "% in full rowgroups");
        for (Ingester contender : Ingester.chosenBy(bench)) {
            for (int heap : MEGABYTES) {
                try {
                    IngestRun run = IngestRun.of(
                            bench, contender, new Lineitem(), bench.scaled(12_000_000), heap + "m", List.of());
                    comparison.add(
                            contender.label,
                            heap,
                            run.usage().peakBytes() >> 20,
                            run.usage().cpuSeconds(),
                            run.table().files(),
                            run.table().percentInFullRowgroups());
                    break;
                } catch (Launcher.FailedException e) {
                    System.err.println(": failed in " + heap + " MB");
                }
            }
        }
        comparison.print();
    }
}
