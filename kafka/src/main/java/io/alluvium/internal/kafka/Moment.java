package io.alluvium.internal.kafka;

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

    /** @param expected how the error starts, up to the words "a time" */
    public static Moment parse(String text, String expected) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "earliest" -> EARLIEST;
            case "latest" -> LATEST;
            default -> new Moment(Times.parse(text, expected));
        };
    }

    public Map<TopicPartition, Long> offsets(Cluster cluster, Collection<TopicPartition> partitions) {
        if (equals(EARLIEST)) {
            return cluster.earliest(partitions);
        }
        // The ends come first, so that a message which arrives between the two calls is not passed over.
        Map<TopicPartition, Long> found = cluster.latest(partitions);
        if (!equals(LATEST)) {
            found.putAll(cluster.firstSince(partitions, time));
        }
        return found;
    }
}
