package io.alluvium.internal.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Ports;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What goes wrong on a first day. Each ends by itself with one message, and leaves the table's files as they were. */
class CommonFailuresIT {
    private static String topic;
    private static Path table;
    private static List<Path> files;

    @TempDir
    Path folder;

    @BeforeAll
    static void fillTable(@TempDir Path home) throws IOException {
        table = home.resolve("table");
        topic = Kafka.topic(1);
        Kafka.send(topic, "{\"id\":1,\"text\":\"a\"}");
        Cli.run(ingest(Kafka.brokers(), topic, table)).succeeded();
        Kafka.send(topic, "{\"id\":2,\"text\":\"b\"}");
        files = filesOf(table);
    }

    @AfterEach
    void checkTableIsUnharmed() throws IOException {
        assertThat(filesOf(table)).isEqualTo(files);
        assertThat(Tables.sorted(table, "id")).containsExactly(1);
    }

    @Test
    void anUnreachableBrokerIsNamed() throws IOException {
        String nobody = "127.0.0.1:" + Ports.free();
        alone(Cli.run(ingest(nobody, topic, table), "--kafka", "default.api.timeout.ms=1000"))
                .failed(1, nobody, "does not answer");
    }

    @Test
    void aMissingTopicIsNamedAndNotCreated() throws Exception {
        alone(Cli.run(ingest(Kafka.brokers(), "absent", table))).failed(1, "absent");
        assertThat(Kafka.admin().listTopics().names().get()).doesNotContain("absent");
    }

    @Test
    void aSchemaThatDoesNotMatchNamesTheField() throws IOException {
        Path schema = Files.writeString(
                folder.resolve("other.avsc"),
                "{\"type\":\"record\",\"name\":\"R\",\"fields\":[{\"name\":\"id\",\"type\":\"boolean\"}]}");
        alone(Cli.run(ingest(Kafka.brokers(), topic, table), "--schema", schema))
                .failed(1, "id", "boolean", "long");
    }

    @Test
    void aFolderThatIsNoTableIsLeftAlone() throws IOException {
        Path notes = Files.writeString(folder.resolve("notes.txt"), "mine");
        alone(Cli.run(ingest(Kafka.brokers(), topic, folder))).failed(1, "is not a Delta table", "notes.txt");
        assertThat(filesOf(folder)).containsExactly(notes);
    }

    @Test
    void aMisspeltSettingGetsItsSpelling() {
        alone(Cli.run(ingest(Kafka.brokers(), topic, table), "--set", "compresion-delay=1h"))
                .failed(2, "Did you mean compression-delay?");
    }

    /** A limit on the size of files stands in for the disk. It leaves room for the jars that Flink unpacks. */
    @Test
    void aFullDiskEndsTheJobInsteadOfRestartingIt() throws IOException {
        String large = Kafka.topic(1);
        Random random = new Random(1);
        Kafka.send(large, 2, 62, id -> {
            byte[] noise = new byte[500_000];
            random.nextBytes(noise);
            return ("{\"id\":" + id + ",\"text\":\"" + Base64.getEncoder().encodeToString(noise) + "\"}")
                    .getBytes(UTF_8);
        });
        Path other = folder.resolve("table");
        List<Object> command = ingest(Kafka.brokers(), large, other);

        Outcome outcome = Child.startUnder(List.of("bash", "-c", "ulimit -f 24000; exec \"$@\"", "-"), command)
                .finish();

        assertThat(outcome.failed(1, "the disk is full").err()).doesNotContain("Restarting");
        assertThat(filesOf(other)).allMatch(file -> file.startsWith(other.resolve("_delta_log")));
        Cli.run(command).succeeded();
        assertThat(Tables.sorted(other, "id")).hasSize(60).doesNotHaveDuplicates();
    }

    private static List<Object> ingest(String brokers, String from, Path to) {
        return List.of(
                "ingest",
                "--brokers",
                brokers,
                "--topic",
                from,
                "--table",
                to,
                "--until-latest",
                "--commit-interval",
                "1h");
    }

    private static Outcome alone(Outcome outcome) {
        assertThat(outcome.out() + outcome.err()).hasLineCount(1);
        return outcome;
    }

    private static List<Path> filesOf(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
