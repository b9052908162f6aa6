package io.alluvium.internal.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.alluvium.internal.cli.broker.EmbeddedBroker;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Ports;
import io.alluvium.internal.it.harness.Tables;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A broker with three guarded listeners: PLAIN, SCRAM over TLS, and TLS with a client certificate. */
class SecureKafkaIT {
    private static final String SECRET = "opensesame";
    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required";
    private static final String SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule required";
    private static final Map<String, String> ADDRESSES = new HashMap<>();

    private static Path keys;
    private static EmbeddedBroker broker;

    @TempDir
    Path folder;

    @BeforeAll
    static void startBroker(@TempDir Path home) throws Exception {
        keys = selfSigned(home.resolve("keys.p12"));
        Map<String, String> properties = new HashMap<>(keyProperties());
        for (String protocol : List.of("SASL_PLAINTEXT", "SASL_SSL", "SSL")) {
            ADDRESSES.put(protocol, "127.0.0.1:" + Ports.free());
            properties.merge(
                    "listeners", protocol + "://" + ADDRESSES.get(protocol), (one, other) -> one + "," + other);
        }
        properties.put("listener.name.ssl.ssl.client.auth", "required");
        properties.put("listener.name.sasl_plaintext.sasl.enabled.mechanisms", "PLAIN");
        properties.put("listener.name.sasl_plaintext.plain.sasl.jaas.config", PLAIN + " user_ann=\"" + SECRET + "\";");
        properties.put("listener.name.sasl_ssl.sasl.enabled.mechanisms", "SCRAM-SHA-512");
        properties.put("listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config", SCRAM + ";");
        broker = EmbeddedBroker.start(home.resolve("kafka"), 0, properties);
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address(), "enable.metrics.push", false))) {
            ScramCredentialInfo scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
            admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion("ann", scram, SECRET)))
                    .all()
                    .get();
        }
        // The broker learns of the user a moment after its controller does.
        await().atMost(Running.PATIENCE)
                .dontCatchUncaughtExceptions()
                .ignoreExceptions()
                .until(() -> {
                    try (KafkaCluster cluster = new KafkaCluster(new KafkaConnection(client("SASL_SSL", SECRET)))) {
                        return cluster.topicNames() != null;
                    }
                });
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"SASL_PLAINTEXT", "SASL_SSL", "SSL"})
    void everyCommandLogsInAndNoneRepeatsTheSecret(String protocol) throws IOException {
        List<String> login = flags(client(protocol, SECRET));
        Path table = folder.resolve("table");
        List<Object> route = List.of("--topic", protocol, "--table", table);

        succeed("produce", login, "--topic", protocol, twoRows());
        assertThat(succeed("ingest", login, route, "--dry-run").out()).contains("id");
        succeed("ingest", login, route, "--until-latest", "--group", protocol, "--parallelism", 1);
        assertThat(Tables.sorted(table, "id")).containsExactly(1, 2);
        assertThat(succeed("offsets", table, login, "--json").column("lag")).containsExactly("0");
        succeed("reset-offsets", table, login, "--to", "earliest");
        assertThat(succeed("offsets", table, login, "--json").column("lag")).containsExactly("2");
        assertNoSecretIn(table);
    }

    @Test
    void aSecretFromTheEnvironmentStaysOutOfTheMostDetailedLog() throws IOException {
        succeed("produce", flags(client("SASL_SSL", SECRET)), "--topic", "logged", twoRows());
        Path file = Files.write(
                folder.resolve("kafka.properties"),
                client("SASL_SSL", SECRET).entrySet().stream()
                        .map(property -> property.toString().replace(SECRET, "${KAFKA_SECRET}"))
                        .toList());
        Path table = folder.resolve("table");
        Child job = Child.startWith(
                List.of(),
                Map.of("KAFKA_SECRET", SECRET),
                List.of("ingest", "--kafka-config", file, "--topic", "logged", "--table", table),
                List.of("--until-latest", "--debug"));

        assertThat(job.finish().succeeded().toString()).doesNotContain(SECRET);
        assertThat(job.log()).contains("sasl.jaas.config", "org.apache.flink").doesNotContain(SECRET);
        assertThat(Tables.sorted(table, "id")).containsExactly(1, 2);
        assertNoSecretIn(table);
    }

    @Test
    void aFailedLoginSaysWhatFailedAndNotWithWhichPassword() throws IOException {
        refuse(client("SASL_PLAINTEXT", SECRET + "!"), 1, "refused the login");
        refuse(client("SASL_SSL", SECRET + "!"), 1, "refused the login");
        refuse(client("SASL_PLAINTEXT", "\" " + SECRET), 2, "sasl.jaas.config is malformed");

        Map<String, String> distrustful = client("SASL_SSL", SECRET);
        distrustful.keySet().removeIf(key -> key.startsWith("ssl."));
        refuse(distrustful, 1, "TLS handshake");
    }

    private void refuse(Map<String, String> client, int status, String reason) throws IOException {
        Path table = folder.resolve("table");
        for (List<?> command : List.of(List.of("ingest", "--table", table), List.of("produce", twoRows()))) {
            assertThat(Cli.run(command, "--topic", "t", flags(client))
                            .failed(status, reason)
                            .toString())
                    .doesNotContain(SECRET);
        }
        assertThat(table).doesNotExist();
    }

    private static Outcome succeed(Object... arguments) {
        Outcome outcome = Cli.run(arguments).succeeded();
        assertThat(outcome.toString()).doesNotContain(SECRET);
        return outcome;
    }

    private static void assertNoSecretIn(Path table) throws IOException {
        try (Stream<Path> files = Files.walk(table)) {
            assertThat(files.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain(SECRET));
        }
    }

    private Path twoRows() throws IOException {
        return Files.writeString(folder.resolve("rows.json"), "{\"id\":1}\n{\"id\":2}\n");
    }

    private static Map<String, String> client(String protocol, String password) {
        Map<String, String> client = new HashMap<>(keyProperties());
        client.put("bootstrap.servers", ADDRESSES.get(protocol));
        client.put("security.protocol", protocol);
        if (protocol.startsWith("SASL")) {
            boolean scram = protocol.equals("SASL_SSL");
            client.put("sasl.mechanism", scram ? "SCRAM-SHA-512" : "PLAIN");
            client.put(
                    "sasl.jaas.config", (scram ? SCRAM : PLAIN) + " username=\"ann\" password=\"" + password + "\";");
        }
        return client;
    }

    private static List<String> flags(Map<String, String> client) {
        return client.entrySet().stream()
                .flatMap(property -> Stream.of("--kafka", property.toString()))
                .toList();
    }

    /** Broker and client share one certificate, which is its own authority. */
    private static Map<String, String> keyProperties() {
        return Map.of(
                "ssl.keystore.location",
                keys.toString(),
                "ssl.keystore.password",
                SECRET,
                "ssl.truststore.location",
                keys.toString(),
                "ssl.truststore.password",
                SECRET);
    }

    private static Path selfSigned(Path store) throws IOException, InterruptedException {
        List<String> command = Cli.words(
                        List.of(Path.of(System.getProperty("java.home"), "bin", "keytool"), "-genkeypair"),
                        List.of("-keyalg", "EC", "-dname", "CN=test", "-ext", "SAN=ip:127.0.0.1"),
                        List.of("-keystore", store, "-storepass", SECRET))
                .toList();
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        return store;
    }
}
