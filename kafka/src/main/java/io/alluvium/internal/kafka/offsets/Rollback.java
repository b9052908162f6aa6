package io.alluvium.internal.kafka.offsets;

import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.table.ForeignRestore;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Another engine's restore, which has taken a table's rows back and left a topic's offsets where they were.
 *
 * @param restored the version whose rows it has put back, unless the log has lost it
 */
record Rollback(long version, Optional<TableSnapshot> restored) {
    /** Empty once a reset has settled it, and for a restore that has changed none of the topic's rows. */
    static Optional<Rollback> find(Offsets now, String topic) {
        if (now.of(topic).isEmpty()) {
            return Optional.empty();
        }
        Predicate<LogEntry> settles = settles(now, topic);
        TableSnapshot latest = now.progress().snapshot();
        return ForeignRestore.latest(latest, settles)
                .map(restore -> new Rollback(restore.version(), restored(latest.table(), restore, settles)))
                .filter(rollback -> !rollback.offsets(now, topic).equals(Optional.of(now.of(topic))));
    }

    /** Those that belong to the restored rows. */
    Optional<Map<TopicPartition, Long>> offsets(Offsets now, String topic) {
        return restored.map(then -> new Offsets(then, now.progress().pipeline()).of(topic));
    }

    /** A job looks for a rollback of every topic before it commits, so its commit speaks for them all. */
    private static Predicate<LogEntry> settles(Offsets now, String topic) {
        Set<TopicPartition> all = now.all().keySet();
        return entry -> {
            boolean byJob = entry.info().metrics().containsKey(CommitInfo.PENDING_MESSAGES);
            return all.stream()
                    .filter(partition -> byJob || partition.topic().equals(topic))
                    .map(Offsets::inputOf)
                    .anyMatch(
                            input -> now.progress().positionSetBy(entry, input).isPresent());
        };
    }

    /** The version that was restored may itself be the result of a restore. */
    private static Optional<TableSnapshot> restored(Table table, ForeignRestore restore, Predicate<LogEntry> settles) {
        OptionalLong target = restore.target();
        if (target.isEmpty() || table.oldestVersionFrom(target.getAsLong()) > target.getAsLong()) {
            return Optional.empty();
        }
        TableSnapshot then = table.snapshot(target.getAsLong());
        Optional<ForeignRestore> earlier = ForeignRestore.latest(then, settles);
        return earlier.isEmpty() ? Optional.of(then) : restored(table, earlier.get(), settles);
    }
}
