package io.alluvium.internal.table.commit;

import com.google.common.collect.Comparators;
import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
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
    private final Supplier<TableSnapshot> latest;
    private final Function<TableSnapshot, Plan> planner;
    private TableSnapshot snapshot;
    private Plan plan;
    private Duration spent = Duration.ZERO;
    private Duration longest = Duration.ZERO;
    private int plans;
    private int turnsTaken;

    Planning(Table table, Supplier<TableSnapshot> latest, Function<TableSnapshot, Plan> planner) {
        this.table = table;
        this.latest = latest;
        this.planner = planner;
        snapshot = table.turns().await(latest);
        plan = timedPlan();
    }

    /** The version that {@link #plan} is to follow. */
    TableSnapshot snapshot() {
        return snapshot;
    }

    Plan plan() {
        return plan;
    }

    /** Moves on to the latest version after a lost race. */
    void catchUp() {
        TableSnapshot planned = snapshot;
        snapshot = table.turns().await(latest);
        if (!plan.survives(planned, snapshot)) {
            takeTurnIfDue();
            plan = timedPlan();
        }
    }

    @Override
    public void close() {
        if (turnsTaken > 0) {
            Turn.end(table);
        }
    }

    private Plan timedPlan() {
        Instant start = table.clock().instant();
        Plan next = planner.apply(snapshot);
        Duration took = Duration.between(start, table.clock().instant());
        spent = spent.plus(took);
        longest = Comparators.max(longest, took);
        plans++;
        return next;
    }

    private void takeTurnIfDue() {
        if (spent.compareTo(WORTH_A_TURN) < 0 || (plans < MANY_PLANS && !isLarge())) {
            return;
        }
        if (turnsTaken == MAX_TURNS) {
            throw new CommitConflictException(Problem.of(
                            "Nothing was committed to %s: another writer commits faster than this change can be prepared,"
                                    + " and does not wait when asked to, as another engine or an older Alluvium does not.",
                            table.location())
                    .remedy("Pause that writer, and run again."));
        }
        turnsTaken++;
        Turn.take(table, longest);
        snapshot = latest.get();
    }

    private boolean isLarge() {
        return Stream.of(plan.actions().added(), plan.actions().removed())
                .anyMatch(files -> Plan.liveRows(files) >= MANY_ROWS);
    }
}
