package io.alluvium.internal.table;

import com.google.common.collect.Comparators;
import io.alluvium.internal.deltalog.CommitConflictException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The plans for one commit. It waits for other writers' {@link Turns}, and takes one if races cost it much work. */
final class Planning implements AutoCloseable {
    /** Less than this fits between two commits of a stream soon enough. */
    private static final Duration WORTH_A_TURN = Duration.ofMillis(500);

    private static final long MANY_ROWS = 100_000;
    private static final int MANY_PLANS = 4;

    /** A writer that ignores turns may still leave a gap that is long enough. */
    private static final int MAX_TURNS = 10;

    private final Table table;
    private final Turns turns;
    private final Supplier<TableSnapshot> latest;
    private final Function<TableSnapshot, Commit> planner;
    private TableSnapshot snapshot;
    private Commit commit = Commit.none();
    private Duration spent = Duration.ZERO;
    private Duration longest = Duration.ZERO;
    private int plans;
    private int turnsTaken;

    Planning(Table table, Turns turns, Supplier<TableSnapshot> latest, Function<TableSnapshot, Commit> planner) {
        this.table = table;
        this.turns = turns;
        this.latest = latest;
        this.planner = planner;
        snapshot = turns.await(latest);
        plan();
    }

    /** The version that {@link #commit} is to follow. */
    TableSnapshot snapshot() {
        return snapshot;
    }

    Commit commit() {
        return commit;
    }

    /** Moves on to the latest version after a lost race. A new plan may take over files of the one that lost. */
    void catchUp(Predicate<TableSnapshot> stillApplies) {
        Commit lost = commit;
        boolean kept = false;
        try {
            snapshot = turns.await(latest);
            kept = stillApplies.test(snapshot);
            if (!kept) {
                takeTurnIfDue();
                plan();
            }
        } finally {
            if (!kept) {
                lost.abandon(table);
            }
        }
    }

    @Override
    public void close() {
        if (turnsTaken > 0) {
            turns.end();
        }
    }

    private void plan() {
        Instant start = table.clock().instant();
        commit = planner.apply(snapshot);
        turns.endWith(commit, snapshot);
        Duration took = Duration.between(start, table.clock().instant());
        spent = spent.plus(took);
        longest = Comparators.max(longest, took);
        plans++;
    }

    private void takeTurnIfDue() {
        if (spent.compareTo(WORTH_A_TURN) < 0 || (plans < MANY_PLANS && !isLarge())) {
            return;
        }
        if (turnsTaken == MAX_TURNS) {
            throw new CommitConflictException("Nothing was committed to " + table.location() + ": another writer"
                    + " commits faster than this change can be prepared, and does not wait when asked to, as another"
                    + " engine or an older Alluvium does not. Pause that writer, and run again.");
        }
        turnsTaken++;
        turns.take(longest);
        snapshot = latest.get();
    }

    private boolean isLarge() {
        return Stream.of(commit.added, commit.removed).anyMatch(files -> CommitChecks.liveRows(files) >= MANY_ROWS);
    }
}
