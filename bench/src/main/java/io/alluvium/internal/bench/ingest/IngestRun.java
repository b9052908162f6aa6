package io.alluvium.internal.bench.ingest;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Broker;
import io.alluvium.internal.bench.frame.Launcher;
import io.alluvium.internal.bench.frame.TableFacts;
import io.alluvium.internal.bench.frame.Usage;
import io.alluvium.internal.bench.workload.Workload;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One contender's ingest of one topic into a new table, which has been checked. */
record IngestRun(Ingester contender, Launcher launcher, Broker.Topic topic, Usage usage, TableFacts table) {
    /** What the contender's own compaction cost, start-up included, and what it left. */
    record Compacted(double cpuSeconds, TableFacts table) {}

    static IngestRun of(Bench bench, Ingester contender, Workload workload, int rows)
            throws IOException, InterruptedException {
        return of(bench, contender, workload, rows, null, List.of());
    }

    /** @param heap null for the benchmark's */
    static IngestRun of(
            Bench bench, Ingester contender, Workload workload, int rows, @Nullable String heap, List<String> options)
            throws IOException, InterruptedException {
        return of(bench, contender, workload, rows, heap, Ingester.Terms.backlog(options));
    }

    static IngestRun of(
            Bench bench, Ingester contender, Workload workload, int rows, @Nullable String heap, Ingester.Terms terms)
            throws IOException, InterruptedException {
        try {
            return once(bench, contender, workload, rows, heap, terms);
        } catch (Ingester.WrongTableException e) {
            if (!contender.isPeer()) {
                throw e;
            }
            // Paimon can leave a file uncommitted when a checkpoint falls on the end of its input.
            System.out.println(e.getMessage() + ". The run is made again.");
            return once(bench, contender, workload, rows, heap, terms);
        }
    }

    private static IngestRun once(
            Bench bench, Ingester contender, Workload workload, int rows, @Nullable String heap, Ingester.Terms terms)
            throws IOException, InterruptedException {
        Broker.Topic topic = bench.broker().topic(workload, rows);
        Launcher launcher = bench.launcher(
                bench.emptyFolder(topic.name() + "-" + contender.label + (terms.onCluster() ? "-cluster" : "")));
        if (heap != null) {
            launcher = launcher.withHeap(heap);
        }
        Usage usage = contender.run(launcher, bench.broker(), topic, terms);
        return new IngestRun(contender, launcher, topic, usage, contender.check(launcher, topic));
    }

    /** Null for a contender that cannot compact. */
    @Nullable
    Compacted compact() throws IOException, InterruptedException {
        Usage cost = contender.compact(launcher);
        return cost == null ? null : new Compacted(cost.cpuSeconds(), contender.check(launcher, topic));
    }
}
