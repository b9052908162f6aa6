package io.alluvium.internal.jobs.offsets;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.ShellWords;
import io.alluvium.internal.jobs.kafka.KafkaCluster;
import io.alluvium.internal.jobs.kafka.Topic;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.progress.Progress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;

/** A pipeline's progress in Kafka's terms: its inputs are partitions, and its sources are topics. */
public record Offsets(Progress progress) {
    public static final Comparator<TopicPartition> ORDER =
            Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition);

    /** The name under which a table knows a partition. */
    public static String inputOf(TopicPartition partition) {
        return partition.topic() + ":" + partition.partition();
    }

    public static TopicPartition partitionOf(String input) {
        int colon = input.lastIndexOf(':');
        return new TopicPartition(input.substring(0, colon), Integer.parseInt(input.substring(colon + 1)));
    }

    /** The next offset of every partition that has one. */
    public SortedMap<TopicPartition, Long> all() {
        SortedMap<TopicPartition, Long> offsets = new TreeMap<>(ORDER);
        progress.positions().forEach((input, offset) -> offsets.put(partitionOf(input), offset));
        return offsets;
    }

    public SortedMap<TopicPartition, Long> of(String topic) {
        SortedMap<TopicPartition, Long> offsets = all();
        offsets.keySet().removeIf(partition -> !partition.topic().equals(topic));
        return offsets;
    }

    public SortedSet<String> topics() {
        return new TreeSet<>(all().keySet().stream().map(TopicPartition::topic).toList());
    }

    public void set(Commit commit, TopicPartition partition, long offset) {
        progress.setPosition(commit, inputOf(partition), offset);
    }

    /** Whether the offsets are those of an earlier topic of this name, or of another cluster's. */
    public boolean areOfAnother(Topic topic) {
        return progress.identity(topic.name())
                .filter(identity -> !identity.equals(topic.identity()))
                .isPresent();
    }

    public void checkIdentity(Topic topic, KafkaCluster cluster) {
        if (areOfAnother(topic)) {
            throw new AlluviumException(describeAnother(topic, cluster));
        }
    }

    /** Refuses offsets from which the topic cannot be read on without a gap. */
    public void check(Topic topic, KafkaCluster cluster) {
        obstacle(topic, cluster).ifPresent(message -> {
            throw new AlluviumException(message);
        });
    }

    /** Why the topic cannot be read on from these offsets, and what to do about it. */
    public Optional<String> obstacle(Topic topic, KafkaCluster cluster) {
        if (areOfAnother(topic)) {
            return Optional.of(describeAnother(topic, cluster));
        }
        Map<TopicPartition, Long> offsets = of(topic.name());
        Map<TopicPartition, Long> earliest = cluster.earliest(offsets.keySet());
        Map<TopicPartition, Long> latest = cluster.latest(offsets.keySet());
        List<String> faults = new ArrayList<>();
        List<String> cures = new ArrayList<>();
        offsets.forEach((partition, next) -> {
            long first = earliest.getOrDefault(partition, next);
            long end = latest.getOrDefault(partition, next);
            if (next < first || next > end) {
                faults.add("partition " + partition.partition() + " is to be read from offset " + next + ", but "
                        + (next < first
                                ? "now starts at " + first + ", a gap of " + (first - next) + " that Kafka has deleted"
                                : "was truncated and now ends at " + end));
                cures.add(partition.partition() + "=" + (next < first ? first : end));
            }
        });
        if (faults.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of("Topic " + topic.name() + " cannot be read on into " + table() + ": "
                + String.join("; ", faults) + ". To accept that and go on, run: "
                + resetCommand(topic, cluster, String.join(",", cures)));
    }

    private String describeAnother(Topic topic, KafkaCluster cluster) {
        return "Topic " + topic.name() + " is not the one that " + table()
                + " has been reading: it was deleted and recreated, or these brokers are another cluster. The"
                + " table's offsets do not apply to it. To read it from its start, run: "
                + resetCommand(topic, cluster, "earliest");
    }

    private String resetCommand(Topic topic, KafkaCluster cluster, String to) {
        return "alluvium reset-offsets " + ShellWords.quote(table()) + " --brokers "
                + ShellWords.quote(cluster.brokers())
                + (progress.pipeline().equals("default") ? "" : " --name " + progress.pipeline())
                + (topics().size() > 1 ? " --topic " + topic.name() : "") + " --to " + to;
    }

    private String table() {
        return progress.snapshot().table().location().toString();
    }
}
