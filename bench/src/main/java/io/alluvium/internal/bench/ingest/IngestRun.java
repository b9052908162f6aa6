package io.alluvium.internal.bench.ingest;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Broker;
import io.alluvium.internal.bench.frame.Launcher;
import io.alluvium.internal.bench.frame.TableFacts;
import io.alluvium.internal.bench.frame.Usage;
import io.alluvium.internal.bench.workload.Workload;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/** One contender's ingest of one topic into a new table, which has been checked. */
record IngestRun(Usage usage, TableFacts table) {
    /** A topic of so few rows costs only start-up, and yet every partition gets some. */
    static final int START_UP_ROWS = 4 * Workload.RUN;

    static IngestRun of(Bench bench, Ingester ingester, Workload workload, int rows, UnaryOperator<Launcher> terms)
            throws Exception {
        Broker broker = bench.broker();
        Broker.Topic topic = broker.topic(workload, rows);
        String name = topic.name() + "-" + ingester.label;
        Path folder = bench.emptyFolder(name);
        Usage usage =
                bench.median(() -> ingester.run(terms.apply(bench.launcher(bench.emptyFolder(name))), broker, topic));
        return new IngestRun(usage, ingester.check(folder, topic));
    }
}
