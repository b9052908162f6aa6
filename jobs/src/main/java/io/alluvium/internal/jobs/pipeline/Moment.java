package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.text.Times;
import java.io.Serializable;
import java.time.Instant;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** A place in a topic: its first message, its end, or the first message that is not older than a time. */
public record Moment(Instant time) implements Serializable {
    public static final Moment EARLIEST = new Moment(Instant.MIN);
    public static final Moment LATEST = new Moment(Instant.MAX);

    /** @param expected how the error starts, such as "--start takes earliest, latest or" */
    public static Moment parse(String text, String expected) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "earliest" -> EARLIEST;
            case "latest" -> LATEST;
            default -> new Moment(Times.parse(text, expected));
        };
    }

    public Map<TopicPartition, Long> offsets(KafkaCluster cluster, Collection<TopicPartition> partitions) {
        if (equals(EARLIEST)) {
            return cluster.earliest(partitions);
        }
        return equals(LATEST) ? cluster.latest(partitions) : cluster.at(partitions, time);
    }
}
