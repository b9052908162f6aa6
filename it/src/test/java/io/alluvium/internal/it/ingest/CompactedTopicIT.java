package io.alluvium.internal.it.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.alluvium.internal.cli.broker.EmbeddedBroker;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Pasted;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keyed tables on topics that a real log cleaner works on. */
class CompactedTopicIT {
    private static EmbeddedBroker broker;

    private final String topic = "compacted-" + UUID.randomUUID();

    @TempDir
    Path folder;

    @BeforeAll
    static void startBroker(@TempDir Path home) throws IOException {
        broker = EmbeddedBroker.start(home, 0, Map.of("log.cleaner.backoff.ms", "50"));
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @Test
    void aTombstoneThatWasCleanedUnreadStopsTheJobUntilTheTableIsEmptiedAndReadAgain() throws Exception {
        createTopic(Duration.ofMillis(1));
        send(row(1), row(2), row(3));
        catchUp().succeeded();
        send(row(4), tombstone(2));
        cleanUntilGone(4);

        Outcome stop = catchUp().failed(1, "removed offset 4 of partition 0", "delete.retention.ms");
        catchUp().failed(1, "removed offset 4 of partition 0");
        Pasted.runFrom(stop.err());
        catchUp().succeeded();

        assertThat(Tables.sorted(table(), "id")).containsExactly(1, 3, 4, 9);
    }

    @Test
    void offsetsThatWereRemovedWithinTheRetentionHeldNoTombstone() throws Exception {
        createTopic(Duration.ofHours(1));
        send(row(1), row(2));
        catchUp().succeeded();
        send(row(3), row(3), tombstone(2));
        cleanUntilGone(2);

        catchUp().succeeded();

        assertThat(Tables.sorted(table(), "id")).containsExactly(1, 3, 9);
    }

    @Test
    void markersAndAbortedMessagesAreNotTakenForCleanedOffsets() throws Exception {
        createTopic(Duration.ofMillis(1), "min.compaction.lag.ms", "3600000");
        send(row(1));
        catchUp().succeeded();
        try (KafkaProducer<byte[], byte[]> producer =
                Kafka.producer(Map.of("bootstrap.servers", broker.address(), "transactional.id", topic))) {
            producer.initTransactions();
            for (int id = 2; id <= 5; id++) {
                producer.beginTransaction();
                producer.send(row(id)).get();
                if (id == 3 || id == 5) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }

        catchUp().succeeded();

        assertThat(Tables.sorted(table(), "id")).containsExactly(1, 2, 4);
    }

    private void createTopic(Duration retention, String... more) throws Exception {
        Map<String, String> config = new HashMap<>(Map.of(
                "cleanup.policy", "compact",
                "segment.ms", "1",
                "min.cleanable.dirty.ratio", "0",
                "delete.retention.ms", Long.toString(retention.toMillis())));
        if (more.length > 0) {
            config.put(more[0], more[1]);
        }
        try (Admin admin = Admin.create(client())) {
            admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(config)))
                    .all()
                    .get();
        }
    }

    /** The cleaner leaves the newest segment alone, so a further key keeps starting new ones. */
    private void cleanUntilGone(long offset) {
        TopicPartition partition = new TopicPartition(topic, 0);
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(client(), new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(partition));
            await().atMost(Running.PATIENCE)
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .until(() -> {
                        send(row(9));
                        consumer.seek(partition, offset);
                        List<ConsumerRecord<String, String>> records =
                                consumer.poll(Duration.ofSeconds(2)).records(partition);
                        return !records.isEmpty() && records.get(0).offset() > offset;
                    });
        }
    }

    @SafeVarargs
    private static void send(ProducerRecord<byte[], byte[]>... messages) throws Exception {
        try (KafkaProducer<byte[], byte[]> producer = Kafka.producer(client())) {
            for (ProducerRecord<byte[], byte[]> message : messages) {
                producer.send(message).get();
            }
        }
    }

    private ProducerRecord<byte[], byte[]> row(int id) {
        return new ProducerRecord<>(topic, json(id), json(id));
    }

    private ProducerRecord<byte[], byte[]> tombstone(int id) {
        return new ProducerRecord<>(topic, json(id), null);
    }

    private static byte[] json(int id) {
        return ("{\"id\":" + id + "}").getBytes(UTF_8);
    }

    private static Map<String, Object> client() {
        return Map.of("bootstrap.servers", broker.address(), "enable.metrics.push", false);
    }

    private Outcome catchUp() {
        return Cli.run(
                "ingest",
                "--brokers",
                broker.address(),
                "--topic",
                topic,
                "--table",
                table(),
                "--primary-key",
                "id",
                "--until-latest");
    }

    private Path table() {
        return folder.resolve("keyed table");
    }
}
