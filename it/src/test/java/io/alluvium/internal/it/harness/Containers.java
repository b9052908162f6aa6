package io.alluvium.internal.it.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.kafka.KafkaContainer;

/** The shared servers as containers, for machines with Docker. Testcontainers removes them when the JVM ends. */
final class Containers {
    private static final String KAFKA = System.getProperty("alluvium.image.kafka", "apache/kafka:4.2.1");
    private static final String MINIO =
            System.getProperty("alluvium.image.minio", "minio/minio:RELEASE.2025-01-20T14-49-07Z");
    private static final int MINIO_PORT = 9000;
    private static final Duration STARTUP = Duration.ofMinutes(3);

    private Containers() {}

    /** {@code -Dalluvium.containers=false} chooses local processes even where Docker is. */
    static boolean wanted() {
        String chosen = System.getProperty("alluvium.containers");
        if (chosen != null) {
            return Boolean.parseBoolean(chosen);
        }
        return !System.getenv().getOrDefault("DOCKER_HOST", "").isBlank()
                || List.of("/var/run/docker.sock", System.getProperty("user.home") + "/.docker/run/docker.sock")
                        .stream()
                        .anyMatch(socket -> Files.exists(Path.of(socket)));
    }

    /** Returns the broker's address. */
    static String startKafka(Map<String, String> properties) {
        KafkaContainer broker = new KafkaContainer(KAFKA).withStartupTimeout(STARTUP);
        properties.forEach(
                (key, value) -> broker.addEnv("KAFKA_" + key.replace('.', '_').toUpperCase(Locale.ROOT), value));
        broker.start();
        return broker.getBootstrapServers();
    }

    /** Returns the store's endpoint. */
    static String startMinio(Map<String, String> environment) {
        GenericContainer<?> store = new GenericContainer<>(MINIO);
        store.withEnv(environment)
                .withCommand("server", "/data")
                .withExposedPorts(MINIO_PORT)
                .waitingFor(Wait.forHttp("/minio/health/cluster").withStartupTimeout(STARTUP))
                .start();
        return "http://" + store.getHost() + ":" + store.getMappedPort(MINIO_PORT);
    }
}
