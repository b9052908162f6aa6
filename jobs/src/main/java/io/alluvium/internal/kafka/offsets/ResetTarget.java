package io.alluvium.internal.kafka.offsets;

import com.google.common.base.Splitter;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.pipeline.Moment;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.Topic;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The value of {@code --to}: a moment for all partitions, or else offsets for some. */
public record ResetTarget(String text, @Nullable Moment moment, Map<Integer, Long> offsets) {
    private static final String EXPECTED = "--to takes earliest, latest, PARTITION=OFFSET with commas between, or";
    private static final Pattern PAIR = Pattern.compile("(\\d{1,9})\\s*=\\s*(\\d{1,18})");

    public static ResetTarget parse(String text) {
        Map<Integer, Long> offsets = new HashMap<>();
        for (String part : Splitter.on(',').trimResults().split(text)) {
            Matcher pair = PAIR.matcher(part);
            if (!pair.matches()) {
                return new ResetTarget(text, Moment.parse(text, EXPECTED), Map.of());
            }
            if (offsets.put(Integer.parseInt(pair.group(1)), Long.parseLong(pair.group(2))) != null) {
                throw new UsageException("--to names partition " + pair.group(1) + " twice.");
            }
        }
        return new ResetTarget(text, null, offsets);
    }

    Map<TopicPartition, Long> resolve(Topic topic, KafkaCluster cluster) {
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
                throw new UsageException("--to names partition " + number + ", but topic " + topic.name()
                        + " has partitions 0 to " + (topic.partitionCount() - 1) + ".");
            }
            if (offset < first || offset > end) {
                throw new UsageException("--to puts partition " + number + " at " + offset + ", but its offsets run"
                        + " from " + first + " to " + end + ".");
            }
            resolved.put(partition, offset);
        });
        return resolved;
    }
}
