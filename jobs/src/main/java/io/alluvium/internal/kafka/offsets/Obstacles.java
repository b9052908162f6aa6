package io.alluvium.internal.kafka.offsets;

import static java.util.stream.Collectors.joining;

import io.alluvium.internal.errors.ShellWords;
import io.alluvium.internal.kafka.Divergences;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.Position;
import io.alluvium.internal.kafka.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;

/** What keeps a topic from being read on from a table's offsets, each in words that end with the way out. */
public record Obstacles(Offsets offsets, Topic topic, KafkaCluster cluster) {
    public Optional<String> find() {
        return anotherTopic().or(this::vanishedOffsets).or(this::rollback).or(this::changedLog);
    }

    public Optional<String> anotherTopic() {
        if (!offsets.areOfAnother(topic)) {
            return Optional.empty();
        }
        return Optional.of("Topic " + topic.name() + " is not the one that " + table()
                + " has been reading: it was deleted and recreated, or these brokers are another cluster. The"
                + " table's offsets do not apply to it. To read it from its start, run: " + reset("earliest"));
    }

    public Optional<String> rollback() {
        Map<TopicPartition, Long> present = offsets.of(topic.name());
        return Rollback.find(offsets, topic.name()).map(rollback -> {
            Map<TopicPartition, Long> again = cluster.earliest(topic.partitions());
            Map<TopicPartition, Long> then = rollback.offsets().orElse(Map.of());
            again.replaceAll((partition, first) -> Math.max(first, then.getOrDefault(partition, first)));
            return cannotBeReadOn("another engine's RESTORE in version " + rollback.version()
                            + " has taken the rows back, but not the offsets")
                    + "Choose where to go on from.\n"
                    + (rollback.offsets().isPresent()
                            ? "To read the messages of the removed rows again, run: "
                            : "The log has lost the offsets of the restored version. To read every message again, run: ")
                    + reset(again) + "\nTo leave them out, run: " + reset(present);
        });
    }

    /** For a log that is known to have diverged, though its leader does not say so. */
    public String divergence(TopicPartition partition) {
        return describeChanges(Map.of(partition, OptionalLong.empty())).orElseThrow();
    }

    public String cleanedTombstone(TopicPartition partition, long offset, Duration retention) {
        return cannotBeReadOn("log compaction has removed offset " + offset + " of partition " + partition.partition()
                        + " before it was read, and it may be older than the topic's delete.retention.ms of "
                        + retention.toMillis())
                + "If it was a tombstone, its key would stay in the table for ever. " + reload();
    }

    private String reload() {
        return "To empty the table, so that the next ingest makes it equal to the topic again, run: " + resetCommand()
                + " --to earliest --empty-table";
    }

    private Optional<String> vanishedOffsets() {
        List<TopicPartition> vanished = offsets.vanished(topic);
        if (vanished.isEmpty()) {
            return Optional.empty();
        }
        String cause = "The offsets of topic " + topic.name() + " have vanished from " + table() + ", for partition "
                + vanished.stream().map(partition -> "" + partition.partition()).collect(joining(", "))
                + ". Another engine drops them once they are older than delta.setTransactionRetentionDuration, or"
                + " when it clones a table. ";
        Map<TopicPartition, Long> last = offsets.lastInHistory(vanished);
        return Optional.of(cause
                + (last.size() == vanished.size()
                        ? "To go on from the last ones in the table's history, run: " + reset(last)
                        : "The table's history no longer has them. Reset them to the time of its last row, or, to read"
                                + " every message again, run: " + reset("earliest")));
    }

    private Optional<String> changedLog() {
        return describeChanges(Divergences.find(cluster, offsets.positions(topic)));
    }

    private Optional<String> describeChanges(Map<TopicPartition, OptionalLong> diverged) {
        Map<TopicPartition, Position> positions = offsets.positions(topic);
        Map<TopicPartition, Long> earliest = cluster.earliest(positions.keySet());
        Map<TopicPartition, Position> ends = cluster.ends(positions.keySet());
        List<String> faults = new ArrayList<>();
        Map<TopicPartition, Long> cures = new HashMap<>();
        positions.forEach((partition, position) -> {
            long next = position.offset();
            long first = earliest.getOrDefault(partition, next);
            long end = ends.getOrDefault(partition, position).offset();
            OptionalLong divergence = diverged.get(partition);
            String fault = "partition " + partition.partition() + " is to be read from offset " + next + ", but ";
            if (next < first) {
                faults.add(
                        fault + "now starts at " + first + ", a gap of " + (first - next) + " that Kafka has deleted");
                cures.put(partition, first);
            } else if (divergence != null) {
                faults.add(fault + "its log diverges from the table's at "
                        + (divergence.isPresent()
                                ? "offset " + divergence.getAsLong()
                                : "an unknown offset before that")
                        + ", as after an unclean leader election");
                cures.put(partition, Math.max(first, divergence.orElse(first)));
            } else if (next > end) {
                faults.add(fault + "was truncated and now ends at " + end);
                cures.put(partition, end);
            }
        });
        if (faults.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(cannotBeReadOn(String.join("; ", faults))
                + (diverged.isEmpty() ? "" : "The table keeps the rows of the messages that Kafka has lost. ")
                + "To accept that and go on, run: " + reset(cures));
    }

    private String cannotBeReadOn(String reason) {
        return "Topic " + topic.name() + " cannot be read on into " + table() + ": " + reason + ". ";
    }

    private String reset(Map<TopicPartition, Long> to) {
        return reset(to.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Offsets.ORDER))
                .map(offset -> offset.getKey().partition() + "=" + offset.getValue())
                .collect(joining(",")));
    }

    private String reset(String to) {
        return resetCommand() + (offsets.topics().size() > 1 ? " --topic " + topic.name() : "") + " --to " + to;
    }

    private String resetCommand() {
        String pipeline = offsets.progress().pipeline();
        return ShellWords.line("alluvium", "reset-offsets", table(), "--brokers", cluster.brokers())
                + (pipeline.equals("default") ? "" : " --name " + pipeline);
    }

    private String table() {
        return offsets.progress().snapshot().table().location().toString();
    }
}
