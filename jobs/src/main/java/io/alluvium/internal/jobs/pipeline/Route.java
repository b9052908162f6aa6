package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.deadletters.DeadLetters;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which topics are read, and into which tables.
 *
 * @param topics the topics by name; none if there is a pattern
 * @param table may hold {@code {topic}}, as may {@code deadLetters}
 */
public record Route(
        List<String> topics,
        @Nullable Pattern pattern,
        TableLocation table,
        @Nullable TableLocation deadLetters) implements Serializable {
    static final String PLACEHOLDER = "{topic}";

    /** The topics that are there now. A named one must be. */
    public List<Topic> find(Cluster cluster) {
        if (pattern == null) {
            return topics.stream().map(cluster::topic).toList();
        }
        return cluster.find(
                cluster.topicNames().stream().filter(pattern.asMatchPredicate()).toList());
    }

    public TableLocation tableOf(String topic) {
        return DeadLetters.forTopic(table, topic);
    }

    /** What the topic's table is to remember, for {@link DeadLetters#forTopic}. Empty where its own is meant. */
    public Optional<TableLocation> deadLettersOf(String topic) {
        return Optional.ofNullable(deadLetters)
                .map(template -> tableOf(topic).equals(table) ? template : DeadLetters.forTopic(template, topic));
    }

    @Override
    public String toString() {
        return (pattern == null ? String.join(", ", topics) : pattern.pattern()) + " into " + table;
    }
}
