package io.alluvium.internal.kafka.offsets;

import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.kafka.Position;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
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

    public Offsets(TableSnapshot snapshot, String pipeline) {
        this(new Progress(snapshot, pipeline));
    }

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

    /** Those whose offsets have vanished included. */
    public SortedSet<String> topics() {
        SortedSet<String> topics = new TreeSet<>(progress.sources());
        all().keySet().forEach(partition -> topics.add(partition.topic()));
        return topics;
    }

    public Optional<Position> position(TopicPartition partition) {
        String input = inputOf(partition);
        return progress.position(input).stream()
                .mapToObj(offset -> new Position(offset, progress.leaderEpoch(input)))
                .findFirst();
    }

    /** Of those of the topic's partitions that have one. */
    SortedMap<TopicPartition, Position> positions(Topic topic) {
        SortedMap<TopicPartition, Position> positions = new TreeMap<>(ORDER);
        topic.partitions()
                .forEach(partition -> position(partition).ifPresent(found -> positions.put(partition, found)));
        return positions;
    }

    /**
     * Sets these offsets, after which each partition must have one, and records the topic as the one that they are of.
     * Those that are at the end of their log, and have no leader epoch, get the leader's. Any other gets one with its
     * next message.
     */
    public Notes adopt(Topic topic, Map<TopicPartition, Long> set, Map<TopicPartition, Position> ends) {
        List<Notes> notes = new ArrayList<>();
        set.forEach((partition, offset) -> notes.add(progress.setPosition(inputOf(partition), offset)));
        ends.forEach((partition, end) -> {
            Optional<Position> position = Optional.ofNullable(set.get(partition))
                    .map(Position::unverified)
                    .or(() -> position(partition));
            if (end.offset() > 0
                    && end.hasLeaderEpoch()
                    && position.equals(Optional.of(Position.unverified(end.offset())))) {
                notes.add(progress.setLeaderEpoch(inputOf(partition), end.offset(), end.leaderEpoch()));
            }
        });
        String identity =
                progress.identity(topic.name()).flatMap(topic::reconcile).orElse(topic.identity());
        return Notes.all(notes.stream())
                .and(progress.setIdentity(topic.name(), identity))
                .and(progress.setInputCount(topic.name(), topic.partitionCount()));
    }

    /** Whether the offsets are those of an earlier topic of this name, or of another cluster's. */
    public boolean areOfAnother(Topic topic) {
        Optional<String> stored = progress.identity(topic.name());
        return stored.isPresent() && topic.reconcile(stored.get()).isEmpty();
    }

    /** The partitions that have had an offset and have none. */
    List<TopicPartition> vanished(Topic topic) {
        if (progress.identity(topic.name()).isEmpty() || areOfAnother(topic)) {
            return List.of();
        }
        SortedMap<TopicPartition, Position> present = positions(topic);
        // Without a count, only an offset that is left shows which partitions there were.
        int shown =
                present.isEmpty() ? topic.partitionCount() : present.lastKey().partition();
        int begun = progress.inputCount(topic.name()) > 0 ? progress.inputCount(topic.name()) : shown;
        return topic.partitions().stream()
                .filter(partition -> partition.partition() < begun && !present.containsKey(partition))
                .toList();
    }

    /** The last offset that the log still shows, of each partition for which it shows one. */
    Map<TopicPartition, Long> lastInHistory(List<TopicPartition> partitions) {
        Map<TopicPartition, Long> last = new HashMap<>();
        Iterator<LogEntry> commits = progress.snapshot().recentCommits().iterator();
        while (last.size() < partitions.size() && commits.hasNext()) {
            LogEntry entry = commits.next();
            for (TopicPartition partition : partitions) {
                progress.positionSetBy(entry, inputOf(partition))
                        .ifPresent(offset -> last.putIfAbsent(partition, offset));
            }
        }
        return last;
    }
}
