package io.alluvium.internal.jobs.status;

import io.alluvium.internal.compaction.TableShape;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.log.LogEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a table says of its health, with what Kafka says of it.
 *
 * @param lag null if Kafka was not asked, or the table has no offsets
 * @param deadLetters those that wait in its dead-letter tables
 */
public record TableStatus(TableSnapshot snapshot, @Nullable Lag lag, long deadLetters, TableShape shape) {
    /** How long a message may wait unless the user says otherwise. */
    public static final Duration USUAL_LIMIT = Duration.ofMinutes(5);

    /** The names are a promise to scripts. */
    public enum State {
        /** There is nothing to read, so a running job and a dead one look alike. */
        CAUGHT_UP,
        /** No unread message is older than the limit. */
        ON_TIME,
        /** One is, but its pipeline still commits. */
        BEHIND,
        /** One is, and its pipeline has not committed within the limit. */
        STALLED,
        /** A topic cannot be read on from the table's offsets. */
        BROKEN,
        /** The lag is not known. */
        UNKNOWN
    }

    public static TableStatus of(TableSnapshot snapshot, @Nullable Lag lag) {
        long deadLetters = DeadLetters.of(snapshot).stream()
                .mapToLong(letters -> letters.snapshot().liveRows())
                .sum();
        return new TableStatus(snapshot, lag, deadLetters, TableShape.of(snapshot));
    }

    /** When rows or offsets last moved. Compaction commits too, and must not pass for a sign of life. */
    public Optional<Instant> lastDataCommit() {
        return snapshot.recentCommits()
                .filter(commit ->
                        commit.dataChange() || commit.info().parameters().containsKey("pipeline"))
                .map(commit -> commit.info().timestamp())
                .findFirst();
    }

    /** @param limit how long a message may wait */
    public State state(Duration limit) {
        if (lag == null) {
            return State.UNKNOWN;
        }
        if (!lag.problems().isEmpty()) {
            return State.BROKEN;
        }
        PartitionLag oldest = lag.oldest().orElse(null);
        if (oldest == null) {
            return State.CAUGHT_UP;
        }
        if (oldest.age().compareTo(limit) <= 0) {
            return State.ON_TIME;
        }
        return hasCommittedWithin(oldest.pipeline(), limit) ? State.BEHIND : State.STALLED;
    }

    private boolean hasCommittedWithin(String pipeline, Duration limit) {
        Instant since = snapshot.table().clock().instant().minus(limit);
        return snapshot.recentCommits()
                .map(LogEntry::info)
                .takeWhile(commit -> !commit.timestamp().isBefore(since))
                .anyMatch(commit -> pipeline.equals(commit.parameters().get("pipeline")));
    }
}
