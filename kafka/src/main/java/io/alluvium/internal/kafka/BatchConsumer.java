package io.alluvium.internal.kafka;

import com.google.common.collect.MoreCollectors;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Reads ranges of partitions as batches, each of which starts where the last one ended. For one thread. */
public final class BatchConsumer implements AutoCloseable {
    public static final long NO_STOP = Long.MAX_VALUE;

    private static final Duration MAX_SILENCE = Duration.ofSeconds(15);
    private static final long MAX_POLL_BYTES = 16 << 20;

    private record Unread(Position from, long stop) {}

    private final KafkaConnection connection;
    private final long pollBytes;
    private final Consumer<ByteBuffer, ByteBuffer> consumer;
    private final Map<TopicPartition, Unread> unread = new HashMap<>();

    /** Where a poll has shown a log to have diverged. Such a partition is read no further until it is begun again. */
    private final Map<TopicPartition, Long> diverged = new HashMap<>();

    private ConsumerRecords<ByteBuffer, ByteBuffer> fetched = ConsumerRecords.empty();
    private long polledBytes;

    /** @param pollBytes the uncompressed size past which a poll takes no further message */
    private BatchConsumer(Cluster cluster, Map<String, String> defaults, long pollBytes) {
        this.pollBytes = Math.min(pollBytes, MAX_POLL_BYTES);
        connection = cluster.connection();
        consumer = cluster.consumer(defaults, new PollLimit(), poll -> fetched = poll);
    }

    /** For a look at some messages, which fetches this many bytes of a partition at a time. */
    public static BatchConsumer fetching(long partitionBytes, Cluster cluster) {
        return new BatchConsumer(
                cluster,
                Map.of(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, Long.toString(partitionBytes)),
                MAX_POLL_BYTES);
    }

    /**
     * Keeps what it has asked for within a budget, as it fetches from each broker at once. A broker still sends a batch
     * that is larger by itself.
     */
    public static BatchConsumer within(long bytes, int brokerCount, Cluster cluster) {
        long perBroker = Math.min(ConsumerConfig.DEFAULT_FETCH_MAX_BYTES, bytes / Math.max(1, brokerCount));
        return new BatchConsumer(
                cluster,
                Map.of(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, Long.toString(Math.max(1, perBroker))),
                bytes / 2);
    }

    public void read(TopicPartition partition, long from, long stop) {
        read(partition, Position.unverified(from), stop);
    }

    public void read(TopicPartition partition, Position from, long stop) {
        if (from.offset() < stop) {
            diverged.remove(partition);
            unread.put(partition, new Unread(from, stop));
            consumer.assign(unread.keySet());
            consumer.seek(partition, from.forSeek());
        }
    }

    public void drop(TopicPartition partition) {
        unread.remove(partition);
        diverged.remove(partition);
        consumer.assign(unread.keySet());
    }

    /** Whether every partition has reached its stop. */
    public boolean isDone() {
        return unread.isEmpty();
    }

    /** @throws OffsetOutOfRangeException if a partition no longer has the offset that is next, or has diverged before it */
    public List<PolledBatch> poll(Duration wait) {
        ConsumerRecords<ByteBuffer, ByteBuffer> polled;
        polledBytes = 0;
        checkNoneDiverged();
        try {
            polled = consumer.poll(wait);
        } catch (OffsetOutOfRangeException | InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            throw connection.explain(e);
        }
        List<PolledBatch> batches = new ArrayList<>();
        fetched.nextOffsets().forEach((partition, next) -> {
            Unread range = unread.get(partition);
            if (range != null && next.offset() > range.from().offset()) {
                if (!continues(partition, range.from())) {
                    diverged.put(partition, range.from().offset());
                    return;
                }
                Position position = Position.of(next.offset(), next.leaderEpoch());
                batches.add(advance(partition, range, position, polled.records(partition)));
            }
        });
        fetched = ConsumerRecords.empty();
        // The consumer has moved past the other partitions' messages, so those are handed on first.
        if (batches.isEmpty()) {
            checkNoneDiverged();
        }
        return batches;
    }

    /** The size of the last poll's values, uncompressed. */
    public long polledBytes() {
        return polledBytes;
    }

    /** Counts the fetches that the brokers have answered. Any thread may ask it. */
    public Supplier<Object> fetches() {
        Metric total = consumer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("fetch-total"))
                .collect(MoreCollectors.onlyElement());
        return total::metricValue;
    }

    /** For ranges that are known to exist, where a long silence can only mean that the broker is away. */
    public List<PolledBatch> pollOrFail() {
        Instant deadline = Instant.now().plus(MAX_SILENCE);
        while (Instant.now().isBefore(deadline)) {
            List<PolledBatch> batches = poll(Duration.ofSeconds(1));
            if (!batches.isEmpty()) {
                return batches;
            }
        }
        throw connection.explain(new TimeoutException("No message arrived"));
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    /**
     * Leader epochs never fall along one log. Kafka's own validation passes a copy that had diverged under an earlier
     * leader, and was longer than ours when it came back.
     */
    private boolean continues(TopicPartition partition, Position from) {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = fetched.records(partition);
        return records.isEmpty() || records.get(0).leaderEpoch().orElse(Integer.MAX_VALUE) >= from.leaderEpoch();
    }

    private void checkNoneDiverged() {
        if (!diverged.isEmpty()) {
            throw new LogTruncationException(Map.copyOf(diverged), Map.of());
        }
    }

    private PolledBatch advance(
            TopicPartition partition,
            Unread range,
            Position position,
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        long from = range.from().offset();
        if (position.offset() < range.stop()) {
            unread.put(partition, new Unread(position, range.stop()));
            long backlog = range.stop() == NO_STOP
                    ? consumer.currentLag(partition).orElse(0)
                    : range.stop() - position.offset();
            return new PolledBatch(partition, from, position.offset(), position.leaderEpoch(), backlog, records);
        }
        drop(partition);
        int leaderEpoch = fetched.records(partition).stream()
                .filter(record -> record.offset() >= range.stop())
                .findFirst()
                .flatMap(ConsumerRecord::leaderEpoch)
                .orElse(position.leaderEpoch());
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> wanted = records.stream()
                .filter(record -> record.offset() < range.stop())
                .toList();
        return new PolledBatch(partition, from, range.stop(), leaderEpoch, 0, wanted);
    }

    /**
     * Hands values through without a copy, and ends a poll that has grown too large. Kafka bounds a poll by its count of
     * messages and by their compressed size, so large messages that compress well could fill any heap. When a deserializer
     * throws, the consumer returns the messages before that one and offers it again in the next poll.
     */
    private final class PollLimit implements Deserializer<ByteBuffer> {
        @Override
        public @Nullable ByteBuffer deserialize(String topic, Headers headers, @Nullable ByteBuffer value) {
            if (polledBytes > pollBytes) {
                throw new SerializationException("This poll is full");
            }
            if (value != null) {
                polledBytes += value.remaining();
            }
            return value;
        }

        @Override
        public @Nullable ByteBuffer deserialize(String topic, byte @Nullable [] value) {
            return value == null ? null : ByteBuffer.wrap(value);
        }
    }
}
