package io.alluvium.internal.bench.ingest;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Broker;
import io.alluvium.internal.bench.frame.Launcher;
import io.alluvium.internal.bench.frame.StandaloneFlink;
import io.alluvium.internal.bench.frame.TableFacts;
import io.alluvium.internal.bench.frame.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The contenders that pour a topic into a table, each with two threads and the same consumer settings. */
enum Ingester {
    ALLUVIUM("Alluvium"),
    /** Alluvium without the schema that all others are given. */
    INFERRED("Inferred"),
    FILE_SINK("FileSink"),
    ICEBERG("Iceberg"),
    PAIMON("Paimon"),
    SPARK("Spark"),
    /** Writes nothing, and so marks what no writer can beat. */
    CONSUMER("Consumer");

    private static final String FLINK_PEERS = "io.alluvium.internal.bench.flink.";
    private static final String SPARK_PEERS = "io.alluvium.internal.bench.spark.";

    final String label;

    /**
     * How a run goes.
     *
     * @param end completes when a run on a live topic is to stop; null to read what the topic holds
     * @param options more of them for Alluvium alone
     */
    record Terms(String commitInterval, @Nullable CompletableFuture<?> end, List<String> options, boolean onCluster) {
        static Terms backlog(List<String> options) {
            return new Terms("10s", null, options, false);
        }

        static Terms backlogOnCluster() {
            return new Terms("10s", null, List.of(), true);
        }
    }

    /** A table does not hold its topic's rows. */
    static final class WrongTableException extends IOException {
        private static final long serialVersionUID = 1;

        WrongTableException(String message) {
            super(message);
        }
    }

    Ingester(String label) {
        this.label = label;
    }

    static List<Ingester> chosenBy(Bench bench) {
        return Stream.of(values())
                .filter(each -> each != INFERRED && bench.includes(each.label))
                .toList();
    }

    static Path table(Launcher launcher) {
        return launcher.folder().resolve("table");
    }

    boolean isFlinkJob() {
        return this != SPARK && this != CONSUMER;
    }

    boolean isPeer() {
        return this != ALLUVIUM && this != INFERRED && this != CONSUMER;
    }

    Usage run(Launcher launcher, Broker broker, Broker.Topic topic, Terms terms)
            throws IOException, InterruptedException {
        CompletableFuture<?> end = terms.end == null ? new CompletableFuture<>() : terms.end;
        Object[] work = {
            broker.consumerSettings(),
            topic.name(),
            topic.schema(),
            table(launcher),
            topic.workload().format(),
            topic.workload().partitionColumn(),
            terms.commitInterval,
            terms.end == null ? "latest" : "never",
            ""
        };
        if (terms.onCluster) {
            StandaloneFlink cluster = new StandaloneFlink(launcher);
            return this == ALLUVIUM
                    ? cluster.alluvium(command(launcher, broker, topic, terms))
                    : cluster.peer(FLINK_PEERS + label + "Ingest", work);
        }
        return switch (this) {
            case ALLUVIUM, INFERRED -> launcher.alluviumUntil(end, command(launcher, broker, topic, terms));
            case FILE_SINK, ICEBERG, PAIMON -> launcher.peerUntil(end, "flink", FLINK_PEERS + label + "Ingest", work);
            case SPARK -> launcher.peerUntil(end, "spark", SPARK_PEERS + "SparkIngest", work);
            case CONSUMER -> launcher.peer("", BareConsumer.class.getName(), work);
        };
    }

    /** Runs the contender's own command that merges small files. Null if it has none. */
    @Nullable
    Usage compact(Launcher launcher) throws IOException, InterruptedException {
        Path table = table(launcher);
        return switch (this) {
            case ALLUVIUM, INFERRED -> launcher.alluvium("reorganize", table, "--compress-all");
            case ICEBERG, PAIMON -> launcher.peer("flink", FLINK_PEERS + "Compact", label, table);
            case SPARK -> launcher.peer("spark", SPARK_PEERS + "SparkOptimize", table);
            case FILE_SINK, CONSUMER -> null;
        };
    }

    /** Reads the table that a run left, which has to hold the topic's rows. */
    TableFacts check(Launcher launcher, Broker.Topic topic) throws IOException, InterruptedException {
        if (this == CONSUMER) {
            return TableFacts.of(List.of(), topic.workload().checksumColumn());
        }
        TableFacts facts = TableFacts.of(liveFiles(launcher), topic.workload().checksumColumn());
        if (facts.rows() != topic.rows() || facts.checksum() != topic.checksum()) {
            throw new WrongTableException(label + " turned " + topic + " into " + facts);
        }
        return facts;
    }

    private List<Path> liveFiles(Launcher launcher) throws IOException, InterruptedException {
        if (this != ICEBERG && this != PAIMON) {
            return TableFacts.liveFiles(table(launcher));
        }
        Path aside = Files.createDirectories(launcher.folder().resolve("listing"));
        Path list = aside.resolve("files.txt");
        new Launcher(aside, "1g", false).peer("flink", FLINK_PEERS + "LiveFiles", label, table(launcher), list);
        return Files.readAllLines(list).stream().map(Path::of).toList();
    }

    private Object[] command(Launcher launcher, Broker broker, Broker.Topic topic, Terms terms) {
        List<String> command = new ArrayList<>(broker.ingestArguments(topic.name(), topic.schema(), table(launcher)));
        command.add("--format=" + topic.workload().format());
        command.add("--commit-interval=" + terms.commitInterval);
        if (!topic.workload().partitionColumn().isEmpty()) {
            command.add("--partition-by=" + topic.workload().partitionColumn());
        }
        if (terms.end == null) {
            command.add("--until-latest");
        }
        command.removeIf(usual -> this == INFERRED && usual.startsWith("--schema="));
        for (String option : terms.options) {
            // A later value takes the place of the usual one.
            command.removeIf(usual -> usual.startsWith(option.substring(0, option.indexOf('=') + 1)));
            command.add(option);
        }
        return command.toArray();
    }
}
