package io.alluvium.internal.bench.ingest;

import static com.google.common.base.Preconditions.checkState;

import io.alluvium.internal.bench.frame.Broker;
import io.alluvium.internal.bench.frame.Launcher;
import io.alluvium.internal.bench.frame.TableFacts;
import io.alluvium.internal.bench.frame.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The contenders that pour a topic into a table, each with two threads and the same consumer settings. */
enum Ingester {
    ALLUVIUM("Alluvium"),
    FILE_SINK("FileSink"),
    SPARK("Spark"),
    /** Writes nothing, and so marks what no writer can beat. */
    CONSUMER("Consumer");

    final String label;

    Ingester(String label) {
        this.label = label;
    }

    Usage run(Launcher launcher, Broker broker, Broker.Topic topic) throws IOException, InterruptedException {
        Path table = table(launcher.folder());
        String format = topic.workload().format();
        Object[] arguments = {broker.consumerSettings(), topic.name(), topic.schema(), table, format};
        return switch (this) {
            case ALLUVIUM -> {
                List<String> command = new ArrayList<>(broker.ingestArguments(topic.name(), topic.schema(), table));
                command.addAll(List.of("--format=" + format, "--until-latest"));
                yield launcher.alluvium(command.toArray());
            }
            case FILE_SINK -> launcher.peer("flink", "io.alluvium.internal.bench.flink.FileSinkIngest", arguments);
            case SPARK -> launcher.peer("spark", "io.alluvium.internal.bench.spark.SparkIngest", arguments);
            case CONSUMER -> launcher.peer("", BareConsumer.class.getName(), arguments);
        };
    }

    /** Reads the table that a run left in this folder, which has to hold the topic's rows. */
    TableFacts check(Path folder, Broker.Topic topic) throws IOException {
        if (this == CONSUMER) {
            return new TableFacts(0, 0, 0, 0);
        }
        TableFacts facts = TableFacts.of(table(folder), topic.workload().checksumColumn());
        checkState(
                facts.rows() == topic.rows() && facts.checksum() == topic.checksum(),
                "%s turned %s into %s",
                label,
                topic,
                facts);
        return facts;
    }

    private static Path table(Path folder) {
        return folder.resolve("table");
    }
}
