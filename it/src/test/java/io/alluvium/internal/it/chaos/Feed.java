package io.alluvium.internal.it.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.MoreExecutors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** Sends a steady trickle of seeded JSON messages to a topic, and remembers where each one went. */
final class Feed implements AutoCloseable {
    static final int PARTITIONS = 3;
    static final String SCHEMA = """
            {"type": "record", "name": "event", "fields": [
              {"name": "id", "type": "long"}, {"name": "account", "type": "long"}, {"name": "shard", "type": "long"},
              {"name": "cargo", "type": ["null", "string"], "default": null}]}""";

    private static final int ACCOUNTS = 300;
    private static final int MESSAGES_PER_TICK = 3;

    /** More than one part of an upload, however well it is compressed. */
    private static final int CARGO_BYTES = (8 << 20) + (64 << 10);

    private final String topic;
    private final Random random;
    private final Supplier<KafkaProducer<byte[], byte[]>> producers;
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    private final List<Message> messages = new ArrayList<>();
    private final List<Future<RecordMetadata>> receipts = new ArrayList<>();
    private KafkaProducer<byte[], byte[]> producer;
    private int elections;

    enum Kind {
        ROW,
        /** A row with an account and a shard apart, so that few rewrites have to copy it. */
        LARGE_ROW,
        TOMBSTONE,
        BROKEN
    }

    /**
     * @param id unique, and rising within an account
     * @param elections the unclean ones before it was sent
     */
    record Message(long id, long account, Kind kind, int elections) {
        long shard() {
            return kind == Kind.LARGE_ROW ? 2 : id % 2;
        }

        String cargo() {
            byte[] bytes = new byte[CARGO_BYTES];
            new Random(id).nextBytes(bytes);
            return Base64.getEncoder().encodeToString(bytes);
        }

        /** Null for a tombstone. */
        byte[] value() {
            String json = "{\"id\":" + (kind == Kind.BROKEN ? "\"none " + id + "\"" : id) + ",\"account\":" + account
                    + ",\"shard\":" + shard() + (kind == Kind.LARGE_ROW ? ",\"cargo\":\"" + cargo() + "\"}" : "}");
            return kind == Kind.TOMBSTONE ? null : json.getBytes(UTF_8);
        }
    }

    record Sent(Message message, int partition, long offset) {}

    Feed(Supplier<KafkaProducer<byte[], byte[]>> producers, String topic, long seed) {
        this.producers = producers;
        this.topic = topic;
        random = new Random(seed);
        producer = producers.get();
        tick();
        producer.flush();
        Future<?> unused = ticker.scheduleWithFixedDelay(this::tick, 0, 50, MILLISECONDS);
    }

    String topic() {
        return topic;
    }

    /** Returns once the brokers have it. */
    synchronized Sent sendLargeRow() {
        send(Kind.LARGE_ROW, ACCOUNTS + messages.size());
        return sent(messages.size() - 1);
    }

    /** Sends nothing during an unclean election, so that it is known which log each message went into. */
    synchronized void pauseFor(Runnable election) {
        producer.close();
        election.run();
        elections++;
        producer = producers.get();
    }

    /** Stops, and returns all messages in the order in which they were sent. */
    List<Sent> finish() {
        MoreExecutors.shutdownAndAwaitTermination(ticker, 5, MINUTES);
        return IntStream.range(0, messages.size()).mapToObj(this::sent).toList();
    }

    @Override
    public void close() {
        ticker.shutdownNow();
        producer.close(Duration.ZERO);
    }

    private synchronized void tick() {
        for (int count = 0; count < MESSAGES_PER_TICK; count++) {
            int roll = random.nextInt(100);
            send(roll < 3 ? Kind.BROKEN : roll < 10 ? Kind.TOMBSTONE : Kind.ROW, random.nextInt(ACCOUNTS));
        }
    }

    private void send(Kind kind, long account) {
        Message message = new Message(messages.size(), account, kind, elections);
        byte[] key = ("{\"account\":" + account + "}").getBytes(UTF_8);
        receipts.add(producer.send(new ProducerRecord<>(topic, key, message.value())));
        messages.add(message);
    }

    private Sent sent(int index) {
        RecordMetadata receipt = Futures.getUnchecked(receipts.get(index));
        return new Sent(messages.get(index), receipt.partition(), receipt.offset());
    }
}
