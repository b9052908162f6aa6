package io.alluvium.internal.jobs.pipeline;

import static io.alluvium.internal.errors.Option.KAFKA;
import static io.alluvium.internal.errors.Option.KAFKA_CONFIG;

import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.kafka.KafkaConnection;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that reaches Kafka. */
public final class KafkaOptions {
    @Option(names = "--brokers", paramLabel = "HOST:PORT,...", description = "Kafka's bootstrap servers.")
    private @Nullable String brokers;

    @Option(
            names = "--kafka",
            paramLabel = "K=V",
            description = "A Kafka client property. A value may name an environment variable as $${NAME}. Repeatable.")
    private Map<String, String> properties = new LinkedHashMap<>();

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "Kafka client properties, such as the login, in the file format of Kafka's own tools.")
    private @Nullable Path file;

    public KafkaConnection connection() {
        return optionalConnection()
                .orElseThrow(() -> new UsageException("Missing --brokers. Give Kafka's address, as in --brokers"
                        + " localhost:9092, or start one to try things with: alluvium broker"));
    }

    /** Empty if no option names a broker. */
    public Optional<KafkaConnection> optionalConnection() {
        Map<String, String> all = properties();
        return all.containsKey(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG)
                ? Optional.of(new KafkaConnection(all))
                : Optional.empty();
    }

    /** The file's properties, overridden by the flags. */
    public Map<String, String> properties() {
        properties.keySet().forEach(KafkaOptions::refuseMisspelt);
        Map<String, String> all = Environment.ofProcess().expand(file, KAFKA_CONFIG, properties, KAFKA);
        if (brokers != null) {
            all.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, brokers);
        }
        return all;
    }

    /** Kafka ignores what it does not know. A name that is close to none of its own may be a login plug-in's. */
    private static void refuseMisspelt(String name) {
        Set<String> known = new TreeSet<>(ConsumerConfig.configNames());
        known.addAll(ProducerConfig.configNames());
        known.addAll(AdminClientConfig.configNames());
        String hint = known.contains(name.strip()) ? "" : Spelling.hint(name, known);
        if (!hint.isEmpty()) {
            throw new UsageException(Problem.of("%s: Kafka has no property %s.%s", KAFKA, name, hint));
        }
    }
}
