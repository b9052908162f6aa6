package io.alluvium.internal.it.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.MoreExecutors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends a steady trickle of seeded JSON messages to a topic, and remembers where each one went. */
final class Feed implements AutoCloseable {
    static final String SCHEMA = """
            {"type": "record", "name": "event", "fields": [
              {"name": "id", "type": "long"}, {"name": "account", "type": "long"}, {"name": "shard", "type": "long"}]}""";

    private static final int ACCOUNTS = 300;
    private static final int MESSAGES_PER_TICK = 3;

    private final String topic;
    private final Random random;
    private final KafkaProducer<byte[], byte[]> producer;
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    private final List<Message> messages = new ArrayList<>();
    private final List<Future<RecordMetadata>> receipts = new ArrayList<>();

    enum Kind {
        ROW,
        TOMBSTONE,
        BROKEN
    }

    /** @param id unique, and rising within an account */
    record Message(long id, long account, Kind kind) {
        long shard() {
            return id % 2;
        }
    }

    record Sent(Message message, int partition, long offset) {}

    Feed(String brokers, String topic, long seed) {
        this.topic = topic;
        random = new Random(seed);
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", brokers, "enable.metrics.push", false, "delivery.timeout.ms", 600_000),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        tick();
        producer.flush();
        Future<?> unused = ticker.scheduleWithFixedDelay(this::tick, 0, 50, MILLISECONDS);
    }

    /** Stops, and returns all messages in the order in which they were sent. */
    List<Sent> finish() {
        MoreExecutors.shutdownAndAwaitTermination(ticker, 5, MINUTES);
        return IntStream.range(0, messages.size())
                .mapToObj(index -> {
                    RecordMetadata receipt = Futures.getUnchecked(receipts.get(index));
                    return new Sent(messages.get(index), receipt.partition(), receipt.offset());
                })
                .toList();
    }

    @Override
    public void close() {
        ticker.shutdownNow();
        producer.close();
    }

    private void tick() {
        for (int count = 0; count < MESSAGES_PER_TICK; count++) {
            int roll = random.nextInt(100);
            Kind kind = roll < 3 ? Kind.BROKEN : roll < 10 ? Kind.TOMBSTONE : Kind.ROW;
            Message message = new Message(messages.size(), random.nextInt(ACCOUNTS), kind);
            byte[] key = ("{\"account\":" + message.account() + "}").getBytes(UTF_8);
            receipts.add(producer.send(new ProducerRecord<>(topic, key, valueOf(message))));
            messages.add(message);
        }
    }

    private static byte[] valueOf(Message message) {
        Object id = message.kind() == Kind.BROKEN ? "\"none\"" : message.id();
        String json = "{\"id\":" + id + ",\"account\":" + message.account() + ",\"shard\":" + message.shard() + "}";
        return message.kind() == Kind.TOMBSTONE ? null : json.getBytes(UTF_8);
    }
}
