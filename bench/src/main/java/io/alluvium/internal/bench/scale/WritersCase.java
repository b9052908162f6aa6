package io.alluvium.internal.bench.scale;

import static com.google.common.base.Preconditions.checkState;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.sink.offsets.SimulatedWriters;
import java.io.IOException;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;

/** The one task of an ingest job that does not scale out, as the writers that feed it grow a hundredfold. */
public final class WritersCase implements Case {
    /** Enough to include the log checkpoints' share. */
    private static final int COMMITS = 100;

    @Override
    public String name() {
        return "writers";
    }

    @Override
    public String description() {
        return "A committer that is fed by 1,000 simulated writers";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int commits = bench.scaled(COMMITS);
        // Compiles the code, which would otherwise count against the fewest writers.
        measure(bench, 300, commits);
        Comparison comparison =
                new Comparison("writers", "CPU ms per commit", "CPU µs per writer", "slowest commit, CPU ms");
        for (int writers : List.of(10, 100, 1000)) {
            DoubleSummaryStatistics cost = measure(bench, writers, commits);
            comparison.add(writers, cost.getAverage(), 1000 * cost.getAverage() / writers, cost.getMax());
        }
        comparison.print();
    }

    private static DoubleSummaryStatistics measure(Bench bench, int writers, int commits) throws IOException {
        Clones clones = new Clones(bench.emptyFolder("writers-" + writers).resolve("table"));
        SimulatedWriters job = new SimulatedWriters(clones.table(), writers);
        DoubleSummaryStatistics cost = IntStream.range(0, commits)
                .mapToDouble(commit -> {
                    List<byte[]> results = job.write(clones::next);
                    return Meter.cpuMilliseconds(() -> job.commit(results));
                })
                .summaryStatistics();
        checkState(
                clones.table().snapshot().liveRows() == (long) writers * commits * Clones.ROWS,
                "rows were lost or doubled");
        return cost;
    }
}
