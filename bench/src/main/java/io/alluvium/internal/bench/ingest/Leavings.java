package io.alluvium.internal.bench.ingest;

import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.TableFacts;
import java.io.IOException;
import java.util.List;

/** Compares the tables that contenders left, and what it takes to have them compacted. */
final class Leavings {
    private Leavings() {}

    static void compare(List<IngestRun> runs) throws IOException, InterruptedException {
        double leastBytes = runs.stream()
                .filter(run -> run.contender().isPeer())
                .mapToDouble(run -> run.table().bytes())
                .min()
                .orElse(Double.NaN);
        Comparison comparison = new Comparison(
                "",
                "table bytes",
                "to smallest peer",
                "files",
                "% in full rowgroups",
                "CPU s until compacted",
                "bytes then",
                "files then");
        for (IngestRun run : runs) {
            if (run.contender() != Ingester.CONSUMER) {
                TableFacts table = run.table();
                IngestRun.Compacted compacted = run.compact();
                comparison.add(
                        run.contender().label,
                        table.bytes(),
                        table.bytes() / leastBytes,
                        table.files(),
                        table.percentInFullRowgroups(),
                        compacted == null ? "" : run.usage().cpuSeconds() + compacted.cpuSeconds(),
                        compacted == null ? "" : compacted.table().bytes(),
                        compacted == null ? "" : compacted.table().files());
            }
        }
        System.out.println();
        comparison.print();
    }
}
