package io.alluvium.internal.bench.upsert;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Broker;
import io.alluvium.internal.bench.frame.Feeder;
import io.alluvium.internal.bench.frame.Launcher;
import io.alluvium.internal.bench.frame.Usage;
import io.alluvium.internal.bench.workload.Orders;
import io.alluvium.internal.table.mirror.Published;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One contender loads a table, unmeasured, and then applies updates to it a step per commit. Spark is told the step.
 * The Flink jobs commit by the clock, so they are fed each step when they have committed the last.
 */
final class UpsertRun {
    private static final String COMMIT_INTERVAL = "3s";
    private static final String SPARK = "io.alluvium.internal.bench.spark.";
    private static final String FLINK = "io.alluvium.internal.bench.flink.";

    private final Bench bench;
    private final Broker broker;
    private final Upserter upserter;
    private final Broker.Topic orders;
    private final Broker.Topic updates;
    private final int step;
    private final String name;
    private final Launcher launcher;
    private final Path table;

    /** A copy of the table before the updates, for the later rounds. */
    private @Nullable Path loaded;

    UpsertRun(Bench bench, Upserter upserter, UpsertCase kind, int rows, int changes, int step) throws IOException {
        this.bench = bench;
        this.upserter = upserter;
        this.step = step;
        broker = bench.broker();
        orders = broker.topic(Orders.inserts(kind.uuids()), rows);
        updates = broker.topic(kind.encoding().apply(new Orders(rows, kind.uuids())), changes);
        name = updates.name() + "-" + upserter.label;
        launcher = bench.launcher(bench.emptyFolder(name));
        table = launcher.folder().resolve("table");
    }

    Usage measure() throws IOException, InterruptedException {
        bench.emptyFolder(name);
        if (loaded == null) {
            load();
            loaded = bench.emptyFolder(name + "-loaded").resolve("table");
            copy(table, loaded);
        } else {
            copy(loaded, table);
        }
        return upserter == Upserter.SPARK
                ? launcher.peer(
                        "spark",
                        SPARK + "SparkMerge",
                        broker.consumerSettings(),
                        updates.name(),
                        updates.schema(),
                        table,
                        step,
                        updates.workload().format())
                : feedInSteps();
    }

    private static void copy(Path from, Path to) throws IOException {
        for (Path each : MoreFiles.fileTraverser().depthFirstPreOrder(from)) {
            Files.copy(each, to.resolve(from.relativize(each)), StandardCopyOption.COPY_ATTRIBUTES);
        }
    }

    private void load() throws IOException, InterruptedException {
        Path settings = broker.consumerSettings();
        switch (upserter) {
            case ALLUVIUM, PUBLISHED -> launcher.alluvium(ingest(orders.name(), "--until-latest"));
            case SPARK ->
                launcher.peer(
                        "spark",
                        SPARK + "SparkIngest",
                        settings,
                        orders.name(),
                        orders.schema(),
                        table,
                        "avro",
                        "",
                        COMMIT_INTERVAL,
                        "latest");
            case PAIMON, ICEBERG -> flinkPeer(orders.name(), orders);
        }
    }

    /** Reads the whole table, which has to be right, and returns the CPU seconds of that. */
    double scan() throws IOException, InterruptedException {
        Path result = launcher.folder().resolve("scan.txt");
        if (upserter == Upserter.PAIMON) {
            launcher.peer("flink", FLINK + "PaimonScan", table, result);
        } else {
            Path place = upserter == Upserter.PUBLISHED ? table.resolve(Published.FOLDER) : table;
            launcher.peer("spark", SPARK + "SparkScan", place, result, upserter.format);
        }
        List<Long> figures = Splitter.on(' ')
                .splitToStream(Files.readString(result))
                .map(Long::valueOf)
                .toList();
        List<Long> expected = List.of(orders.rows(), updates.checksum());
        checkState(
                figures.subList(0, 2).equals(expected), "%s has %s for rows and checksum %s", name, figures, expected);
        return figures.get(2) / 1e9;
    }

    private Usage feedInSteps() throws IOException, InterruptedException {
        String topic = "steps-" + UUID.randomUUID();
        try (Feeder feeder = new Feeder(broker.address(), topic)) {
            CompletableFuture<Void> fed = CompletableFuture.runAsync(() -> {
                try {
                    feeder.feedInSteps(updates.workload(), (int) updates.rows(), step);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            Usage usage = !upserter.isPeer()
                    ? launcher.alluviumUntil(
                            fed,
                            ingest(
                                    topic,
                                    "--format=" + updates.workload().format(),
                                    "--group=" + topic,
                                    "--commit-interval=" + COMMIT_INTERVAL))
                    : flinkPeer(topic, updates);
            if (fed.isCompletedExceptionally()) {
                fed.join();
            }
            return usage;
        }
    }

    private Usage flinkPeer(String topic, Broker.Topic contents) throws IOException, InterruptedException {
        Object[] arguments = {
            broker.consumerSettings(),
            topic,
            orders.schema(),
            table,
            contents.workload().format(),
            "",
            COMMIT_INTERVAL,
            contents.rows() / Feeder.PARTITIONS,
            "id"
        };
        return launcher.peer("flink", FLINK + upserter.label + "Ingest", arguments);
    }

    private Object[] ingest(String topic, String... more) {
        List<String> arguments = new ArrayList<>(broker.ingestArguments(topic, orders.schema(), table));
        arguments.add("--primary-key=id");
        arguments.add("--set=iceberg.enabled=" + (upserter == Upserter.PUBLISHED));
        arguments.addAll(List.of(more));
        return arguments.toArray();
    }
}
