package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.jobs.kafka.KafkaCluster;
import io.alluvium.internal.jobs.kafka.Topic;
import io.alluvium.internal.table.storage.TableLocation;
import java.io.Serializable;
import java.net.URI;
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
    static final String ESCAPED_PLACEHOLDER = "%7Btopic%7D";

    /** The topics that are there now. A named one must be. */
    public List<Topic> find(KafkaCluster cluster) {
        if (pattern == null) {
            return topics.stream().map(cluster::topic).toList();
        }
        return cluster.find(
                cluster.topicNames().stream().filter(pattern.asMatchPredicate()).toList());
    }

    public TableLocation tableOf(String topic) {
        return fill(table, topic);
    }

    /** Empty where the table's own is meant. */
    public Optional<TableLocation> deadLettersOf(String topic) {
        return Optional.ofNullable(deadLetters).map(template -> fill(template, topic));
    }

    /** Kafka allows no slash in a topic's name, nor "." or "..", so the name stays within its part of the path. */
    private static TableLocation fill(TableLocation template, String topic) {
        return new TableLocation(
                URI.create(template.uri().toString().replace(ESCAPED_PLACEHOLDER, topic)), template.options());
    }

    @Override
    public String toString() {
        return (pattern == null ? String.join(", ", topics) : pattern.pattern()) + " into " + table;
    }
}
