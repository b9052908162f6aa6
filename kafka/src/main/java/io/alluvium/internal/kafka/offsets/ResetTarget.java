package io.alluvium.internal.kafka.offsets;

import com.google.common.base.Splitter;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.Moment;
import io.alluvium.internal.kafka.Topic;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Where a reset goes to: a moment for all partitions, or else offsets for some. */
public record ResetTarget(String text, @Nullable Moment moment, Map<Integer, Long> offsets) {
    private static final Pattern PAIR = Pattern.compile("(\\d{1,9})\\s*=\\s*(\\d{1,18})");

    /** @param expected as for {@link Moment#parse} */
    public static ResetTarget parse(String text, String expected) {
        Map<Integer, Long> offsets = new HashMap<>();
        for (String part : Splitter.on(',').trimResults().split(text)) {
            Matcher pair = PAIR.matcher(part);
            if (!pair.matches()) {
                return new ResetTarget(text, Moment.parse(text, expected), Map.of());
            }
            if (offsets.put(Integer.parseInt(pair.group(1)), Long.parseLong(pair.group(2))) != null) {
                throw new UsageException(Problem.of("%s names partition %s twice.", Option.TO, pair.group(1)));
            }
        }
        return new ResetTarget(text, null, offsets);
    }

    Map<TopicPartition, Long> resolve(Topic topic, Cluster cluster) {
        if (moment != null) {
            return moment.offsets(cluster, topic.partitions());
        }
        Map<TopicPartition, Long> earliest = cluster.earliest(topic.partitions());
        Map<TopicPartition, Long> latest = cluster.latest(topic.partitions());
        Map<TopicPartition, Long> resolved = new HashMap<>();
        offsets.forEach((number, offset) -> {
            TopicPartition partition = new TopicPartition(topic.name(), number);
            Long first = earliest.get(partition);
            Long end = latest.get(partition);
            if (first == null || end == null) {
                throw new UsageException(Problem.of(
                        "%s names partition %d, but topic %s has partitions 0 to %d.",
                        Option.TO, number, topic.name(), topic.partitionCount() - 1));
            }
            if (offset < first || offset > end) {
                throw new UsageException(Problem.of(
                        "%s puts partition %d at %d, but its offsets run from %d to %d.",
                        Option.TO, number, offset, first, end));
            }
            resolved.put(partition, offset);
        });
        return resolved;
    }
}
