package io.alluvium.internal.kafka;

import io.alluvium.internal.errors.AlluviumException;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** A user's client properties, secrets included, and the clients made from them. */
public record KafkaConnection(Map<String, String> properties) implements Serializable {
    /** Exactly-once reading rests on these, so a user's value is ignored, with a notice. */
    private static final Map<String, String> FIXED = Map.of(
            "isolation.level", "read_committed",
            "auto.offset.reset", "none",
            "enable.auto.commit", "false",
            "allow.auto.create.topics", "false");

    private static final Map<String, String> CONSUMER_DEFAULTS = Map.of(
            // Rows that go to many partitions or routes are copied in runs, which a large batch makes long.
            "max.poll.records", "8192",
            "max.partition.fetch.bytes", "4194304",
            // For samples and probes. A job's readers have a budget.
            "fetch.max.bytes", "8388608",
            // Lets the operating system size the socket's buffer; Kafka's 64 kB costs many small reads.
            "receive.buffer.bytes", "-1",
            // A fetch that waits on quiet partitions holds up the busy ones of the same broker.
            "fetch.max.wait.ms", "100");

    /** Short enough that a wrong address is reported while the user is still looking. */
    private static final Map<String, String> ADMIN_DEFAULTS = Map.of("default.api.timeout.ms", "15000");

    private static final Map<String, String> PRODUCER_DEFAULTS =
            Map.of("compression.type", "lz4", "batch.size", "262144", "linger.ms", "20", "max.block.ms", "15000");

    private static final List<String> GROUP = List.of("group.id", "group.instance.id", "group.protocol");

    /** How long a client that logs in as it starts waits for a token endpoint that is away. */
    private static final Duration LOGIN_PATIENCE = Duration.ofMinutes(1);

    private static final Duration LOGIN_PAUSE = Duration.ofSeconds(2);

    public KafkaConnection {
        properties = Map.copyOf(properties);
    }

    public static KafkaConnection to(String brokers) {
        return new KafkaConnection(Map.of(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, brokers));
    }

    /** The same, with these brokers unless it names its own. */
    public KafkaConnection orAt(String brokers) {
        return withDefaults(to(brokers).properties);
    }

    /** The user's own properties still win. */
    public KafkaConnection withDefaults(Map<String, String> defaults) {
        Map<String, String> all = new HashMap<>(defaults);
        all.putAll(properties);
        return new KafkaConnection(all);
    }

    public String brokers() {
        return properties.getOrDefault(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, "");
    }

    /** A sentence for each of the user's properties that a consumer will not follow. */
    public List<String> ignoredProperties() {
        return FIXED.keySet().stream()
                .filter(key ->
                        properties.containsKey(key) && !properties.get(key).equalsIgnoreCase(FIXED.get(key)))
                .sorted()
                .map(key ->
                        "The Kafka property " + key + " is ignored: reading exactly once needs " + FIXED.get(key) + ".")
                .toList();
    }

    Admin admin() {
        return create(ADMIN_DEFAULTS, config -> {
            config.putIfAbsent("request.timeout.ms", config.get("default.api.timeout.ms"));
            return Admin.create(config);
        });
    }

    /** @param client is given the settings of a consumer without a group, whose keys and values are views of bytes */
    <C> C reader(Function<Map<String, Object>, C> client) {
        NativeLz4.load();
        return create(CONSUMER_DEFAULTS, config -> {
            config.putAll(FIXED);
            config.keySet().removeAll(GROUP);
            config.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteBufferDeserializer.class);
            config.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteBufferDeserializer.class);
            return client.apply(config);
        });
    }

    public Producer<byte[], byte[]> producer() {
        return create(
                PRODUCER_DEFAULTS,
                config -> new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    /** Puts a client's failure into words for a user, as final or as worth trying again. */
    public AlluviumException explain(Throwable failure) {
        return KafkaErrors.explain(this, failure);
    }

    private <C> C create(Map<String, String> defaults, Function<Map<String, Object>, C> client) {
        OAuthAllowances.grant(properties, System.getProperties());
        Patience patience = new Patience(LOGIN_PATIENCE, LOGIN_PAUSE);
        while (true) {
            Map<String, Object> config = new HashMap<>(defaults);
            config.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, "false");
            config.putAll(properties);
            try {
                return client.apply(config);
            } catch (KafkaException e) {
                if (!KafkaErrors.isTokenOutage(e) || !patience.pause()) {
                    throw KafkaErrors.explainCreation(brokers(), e);
                }
            }
        }
    }

    @Override
    public String toString() {
        return "Kafka at " + brokers();
    }
}
