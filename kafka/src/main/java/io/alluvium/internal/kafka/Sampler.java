package io.alluvium.internal.kafka;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Reads a few messages of every partition, tombstones aside. */
public record Sampler(Cluster cluster) {
    private static final int PER_PARTITION = 1000;
    private static final int MAX_MESSAGES = 10_000;
    private static final long MAX_BYTES = 32 << 20;

    /** The first ones from {@code starts} on, and none from {@code ends} on. */
    public List<ConsumerRecord<ByteBuffer, ByteBuffer>> next(
            Map<TopicPartition, Long> starts, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> stops = new HashMap<>(ends);
        stops.entrySet().removeIf(end -> end.getValue() <= starts.getOrDefault(end.getKey(), Long.MAX_VALUE));
        if (stops.isEmpty()) {
            return List.of();
        }
        // A message that is kept holds on to the whole fetch that brought it.
        try (BatchConsumer consumer = BatchConsumer.fetching(Math.min(1 << 20, MAX_BYTES / stops.size()), cluster)) {
            stops.forEach((partition, stop) -> consumer.read(partition, starts.getOrDefault(partition, stop), stop));
            return read(consumer, quota(stops.size()));
        }
    }

    /** The last ones before {@code ends}, which show what a topic holds even where all have been read. */
    public List<ConsumerRecord<ByteBuffer, ByteBuffer>> newest(Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> starts = cluster.earliest(ends.keySet());
        starts.replaceAll(
                (partition, first) -> Math.max(first, ends.getOrDefault(partition, first) - quota(ends.size())));
        return next(starts, ends);
    }

    private static int quota(int partitions) {
        return Math.max(1, Math.min(PER_PARTITION, MAX_MESSAGES / partitions));
    }

    private static List<ConsumerRecord<ByteBuffer, ByteBuffer>> read(BatchConsumer consumer, int quota) {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = new ArrayList<>();
        Map<TopicPartition, Integer> taken = new HashMap<>();
        long bytes = 0;
        while (!consumer.isDone() && bytes < MAX_BYTES) {
            for (PolledBatch batch : consumer.pollOrFail()) {
                for (ConsumerRecord<ByteBuffer, ByteBuffer> record : batch.records()) {
                    if (record.value() != null && taken.merge(batch.partition(), 1, Integer::sum) <= quota) {
                        records.add(record);
                        bytes += record.serializedValueSize();
                    }
                }
                if (taken.getOrDefault(batch.partition(), 0) >= quota) {
                    consumer.drop(batch.partition());
                }
            }
        }
        // The order of a new table's columns should not depend on which fetch came back first.
        records.sort(Comparator.comparingInt(ConsumerRecord::partition));
        return records;
    }
}
