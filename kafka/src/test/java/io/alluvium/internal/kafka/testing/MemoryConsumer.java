package io.alluvium.internal.kafka.testing;

import io.alluvium.internal.kafka.RawPolls;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.serialization.Deserializer;

/** Reads a {@link MemoryCluster} as Kafka's consumer reads a real one, with no wait. */
final class MemoryConsumer extends MockConsumer<ByteBuffer, ByteBuffer> {
    private final MemoryCluster cluster;
    private final Deserializer<ByteBuffer> values;
    private final RawPolls.Receiver receiver;
    private final Map<TopicPartition, OffsetAndMetadata> positions = new LinkedHashMap<>();
    private int fetches;

    MemoryConsumer(MemoryCluster cluster, Deserializer<ByteBuffer> values, RawPolls.Receiver receiver) {
        super("none");
        this.cluster = cluster;
        this.values = values;
        this.receiver = receiver;
    }

    @Override
    public synchronized void assign(Collection<TopicPartition> partitions) {
        positions.keySet().retainAll(partitions);
    }

    @Override
    public synchronized void seek(TopicPartition partition, long offset) {
        seek(partition, new OffsetAndMetadata(offset));
    }

    @Override
    public void seek(TopicPartition partition, OffsetAndMetadata position) {
        positions.put(partition, position);
    }

    @Override
    public synchronized long position(TopicPartition partition) {
        OffsetAndMetadata position = positions.get(partition);
        long shared = position.leaderEpoch().map(cluster.log(partition)::endOf).orElse(Long.MAX_VALUE);
        if (shared < position.offset()) {
            throw new LogTruncationException(
                    Map.of(partition, position.offset()), Map.of(partition, new OffsetAndMetadata(shared)));
        }
        return position.offset();
    }

    @Override
    public synchronized Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) {
        return cluster.latest(partitions);
    }

    @Override
    public OptionalLong currentLag(TopicPartition partition) {
        return OptionalLong.of(cluster.log(partition).end().offset() - position(partition));
    }

    @Override
    public synchronized ConsumerRecords<ByteBuffer, ByteBuffer> poll(Duration wait) {
        // Throws what a test has set.
        super.poll(wait);
        if (cluster.isAway()) {
            return ConsumerRecords.empty();
        }
        fetches++;
        Map<TopicPartition, List<ConsumerRecord<ByteBuffer, ByteBuffer>>> records = new LinkedHashMap<>();
        Map<TopicPartition, OffsetAndMetadata> next = new LinkedHashMap<>();
        for (TopicPartition partition : positions.keySet()) {
            MemoryLog log = cluster.log(partition);
            long from = position(partition);
            if (from < log.start() || from > log.end().offset()) {
                throw new OffsetOutOfRangeException(Map.of(partition, from));
            }
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> fetched = new ArrayList<>();
            long to = fetch(log, from, fetched);
            if (to > from) {
                records.put(partition, fetched);
                next.put(partition, new OffsetAndMetadata(to, Optional.of(log.epochAt(to - 1)), ""));
            }
        }
        positions.putAll(next);
        ConsumerRecords<ByteBuffer, ByteBuffer> poll = new ConsumerRecords<>(records, next);
        receiver.fetched(poll);
        return poll;
    }

    @Override
    public synchronized Map<MetricName, ? extends Metric> metrics() {
        try (Metrics metrics = new Metrics()) {
            metrics.addMetric(metrics.metricName("fetch-total", "fetches"), (Measurable) (config, now) -> fetches);
            return Map.copyOf(metrics.metrics());
        }
    }

    /** Returns the next offset. */
    private long fetch(MemoryLog log, long from, List<ConsumerRecord<ByteBuffer, ByteBuffer>> fetched) {
        long offset = from;
        try {
            for (; offset < Math.min(log.end().offset(), from + cluster.offsetsPerPoll()); offset++) {
                log.message(offset).ifPresent(record -> {
                    values.deserialize(record.topic(), record.headers(), record.value());
                    fetched.add(record);
                });
            }
        } catch (SerializationException full) {
            // The message is offered again in the next poll.
        }
        return offset;
    }
}
