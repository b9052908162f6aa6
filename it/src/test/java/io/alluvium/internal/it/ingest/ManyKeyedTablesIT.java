package io.alluvium.internal.it.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyKeyedTablesIT {
    /** Of 1 KB each, so that one table's index takes a 32nd of the heap or more. */
    private static final int KEYS = 8000;

    @TempDir
    Path folder;

    @Test
    void theIndexesOfFiftyTablesShareAHeapThatTheyWouldOverrun() throws Exception {
        Path rows = Files.writeString(
                folder.resolve("rows.json"),
                IntStream.range(0, KEYS).mapToObj(key -> row(key, 0)).collect(joining("\n")));
        Path original = folder.resolve("original");
        Cli.run("load", original, rows, "--primary-key=id").succeeded();
        String prefix = "keyed-" + UUID.randomUUID() + "-";
        List<String> topics = IntStream.range(0, 50).mapToObj(n -> prefix + n).toList();
        for (String topic : topics) {
            Kafka.createTopic(topic, 1);
            copy(original, folder.resolve(topic));
        }
        Kafka.send(topics.stream()
                .map(topic -> new ProducerRecord<>(topic, row(5, 1).getBytes(UTF_8))));

        try (Child job = Child.startWith(
                List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"),
                Map.of(),
                "ingest",
                "--brokers=" + Kafka.brokers(),
                "--topic-pattern=" + prefix + ".*",
                "--table=" + folder.resolve("{topic}"),
                "--until-latest")) {
            job.finish().succeeded();
        }

        for (String topic : topics) {
            assertThat(Tables.sorted(folder.resolve(topic), "version"))
                    .hasSize(KEYS)
                    .endsWith(0, 1);
        }
    }

    private static String row(int key, int version) {
        return "{\"id\":\"" + key + "k".repeat(1000) + "\",\"version\":" + version + "}";
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                Files.copy(path, to.resolve(from.relativize(path)));
            }
        }
    }
}
