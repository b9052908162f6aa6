package io.alluvium.internal.jobs.ingest;

import com.google.common.base.Suppliers;
import io.alluvium.internal.jobs.decode.Sample;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.kafka.Topic;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** The samples that planning a topic may need. Each is read once, and only if it is asked for. */
final class TopicSamples {
    private final Supplier<Sample> next;
    private final Supplier<Sample> wide;
    private final boolean mayBeRead;

    /** @param stops empty if the job runs until it is stopped */
    TopicSamples(
            KafkaConnection kafka,
            KafkaCluster cluster,
            Topic topic,
            Map<TopicPartition, Long> starts,
            Map<TopicPartition, Long> stops) {
        Supplier<Map<TopicPartition, Long>> ends = Suppliers.memoize(() -> cluster.latest(topic.partitions()));
        next = Suppliers.memoize(() -> Sample.take(kafka, starts, stops.isEmpty() ? ends.get() : stops));
        wide = Suppliers.memoize(() -> next.get().withNewest(kafka, cluster.earliest(topic.partitions()), ends.get()));
        mayBeRead = stops.isEmpty()
                || stops.entrySet().stream().anyMatch(stop -> stop.getValue() > starts.getOrDefault(stop.getKey(), 0L));
    }

    /** What the job reads first. */
    Sample next() {
        return next.get();
    }

    /** That, and the topic's newest messages. */
    Sample wide() {
        return wide.get();
    }

    /** False for a bounded run that finds nothing new. */
    boolean mayBeRead() {
        return mayBeRead;
    }
}
