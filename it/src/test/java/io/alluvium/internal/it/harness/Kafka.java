package io.alluvium.internal.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Supplier;
import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Futures;
import io.alluvium.internal.cli.broker.EmbeddedBroker;
import io.alluvium.internal.cli.testing.Running;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One broker for all tests of a JVM, started on first use. Tests keep apart by making topics of their own. */
public final class Kafka {
    private static final AtomicInteger TOPICS = new AtomicInteger();
    private static final Supplier<String> BROKER = Suppliers.memoize(Kafka::start);
    private static final Supplier<Admin> ADMIN = Suppliers.memoize(() -> Admin.create(clientProperties()));

    private Kafka() {}

    /** The value for {@code --brokers}. */
    public static String brokers() {
        return BROKER.get();
    }

    /** A shared client, which is not to be closed. */
    public static Admin admin() {
        return ADMIN.get();
    }

    /** Creates a topic with a new name, and returns that. */
    public static String topic(int partitions) {
        String name = "topic-" + TOPICS.incrementAndGet();
        createTopic(name, partitions);
        return name;
    }

    /** Returns once every partition has its leader. */
    public static void createTopic(String name, int partitions) {
        Futures.getUnchecked(admin().createTopics(List.of(new NewTopic(name, partitions, (short) 1)))
                .all());
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        IntStream.range(0, partitions).forEach(index -> ends.put(new TopicPartition(name, index), OffsetSpec.latest()));
        await().atMost(Running.PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .ignoreExceptions()
                .until(() -> admin().listOffsets(ends).all().get() != null);
    }

    /** A new producer, for the caller to close. */
    public static KafkaProducer<byte[], byte[]> producer(Map<String, ?> properties) {
        Map<String, Object> all = clientProperties();
        all.put("max.request.size", 32 << 20);
        all.putAll(properties);
        return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Sends texts without a key to the first partition. */
    public static void send(String topic, String... values) {
        send(Stream.of(values).map(value -> new ProducerRecord<>(topic, 0, null, value.getBytes(UTF_8))));
    }

    /** Sends a message for each number from {@code from} up to {@code to}, to the partitions in turn. */
    public static void send(String topic, long from, long to, LongFunction<byte[]> value) {
        int partitions = Futures.getUnchecked(
                        admin().describeTopics(List.of(topic)).allTopicNames())
                .get(topic)
                .partitions()
                .size();
        send(LongStream.range(from, to)
                .mapToObj(
                        number -> new ProducerRecord<>(topic, (int) (number % partitions), null, value.apply(number))));
    }

    /** Returns once the broker has every message. */
    public static void send(Stream<ProducerRecord<byte[], byte[]>> messages) {
        List<Future<?>> sent = new ArrayList<>();
        try (KafkaProducer<byte[], byte[]> producer = producer(Map.of())) {
            messages.forEach(message -> sent.add(producer.send(message)));
        }
        sent.forEach(Futures::getUnchecked);
    }

    private static Map<String, Object> clientProperties() {
        return new HashMap<>(Map.of("bootstrap.servers", brokers(), "enable.metrics.push", false));
    }

    private static String start() {
        Map<String, String> properties = Map.of(
                "auto.create.topics.enable",
                "false",
                "message.max.bytes",
                String.valueOf(32 << 20),
                "log.retention.ms",
                "-1");
        if (Containers.wanted()) {
            return Containers.startKafka(properties);
        }
        try {
            return EmbeddedBroker.start(Scratch.folder("broker"), 0, properties).address();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
