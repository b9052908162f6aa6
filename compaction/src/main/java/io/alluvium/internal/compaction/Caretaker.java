package io.alluvium.internal.compaction;

import com.google.common.collect.Comparators;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.compaction.rewrite.StepRunner;
import io.alluvium.internal.compaction.vacuum.Retention;
import io.alluvium.internal.compaction.vacuum.Vacuum;
import io.alluvium.internal.compaction.vacuum.VacuumResult;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.mirror.Publisher;
import io.alluvium.internal.table.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * What the compaction job does for one table: passes by the table's settings, a vacuum now and then, and the same for
 * its dead letters. It reports errors instead of throwing them. For one thread at a time.
 */
public final class Caretaker {
    /** Vacuum lists the whole table, so it runs just often enough for files to outstay their retention by little. */
    private static final int VACUUMS_PER_RETENTION = 7;

    private static final Duration LONGEST_BETWEEN_VACUUMS = Duration.ofDays(1);

    private final Table table;
    private final PartitionFilter partitions;
    private final StepRunner runner;
    private final Listener listener;
    private final Compactor compactor;
    private final Map<TableLocation, Caretaker> deadLetters = new HashMap<>();
    private Duration interval = Settings.COMPACTION_INTERVAL.defaultValue();
    private Instant lastVacuum = Instant.EPOCH;
    private boolean paused;

    public Caretaker(Table table, PartitionFilter partitions, StepRunner runner, Listener listener) {
        this.table = table;
        this.partitions = partitions;
        this.runner = runner;
        this.listener = listener;
        compactor = new Compactor(table, runner, listener);
    }

    /** The time between passes as it is set now. If the table cannot be read, the next pass will say so. */
    public Duration interval() {
        try {
            interval = table.snapshot().settings().get(Settings.COMPACTION_INTERVAL);
        } catch (RuntimeException | Error e) {
            return interval;
        }
        return interval;
    }

    /**
     * One pass, within the table's budget.
     *
     * @param yields while this holds, no work starts
     * @return false if steps are still due because the budget ran out
     */
    public boolean pass(Goal goal, BooleanSupplier yields, BooleanSupplier cancelled) throws InterruptedException {
        return pass(new Request(goal, partitions), yields, cancelled);
    }

    private boolean pass(Request request, BooleanSupplier yields, BooleanSupplier cancelled)
            throws InterruptedException {
        Goal goal = request.goal();
        BooleanSupplier held = () -> cancelled.getAsBoolean() || yields.getAsBoolean() || isPaused();
        try {
            TableSnapshot snapshot = table.snapshot();
            // Another engine may have committed.
            Publisher.follow(snapshot);
            if (held.getAsBoolean()) {
                return true;
            }
            long budget = snapshot.settings().get(Settings.COMPACTION_MAX_BYTES_PER_PASS);
            Limits limits = new Limits(budget, held, cancelled);
            boolean done = compactor.run(request, limits).complete();
            if (partitions.equals(PartitionFilter.ALL) && !held.getAsBoolean()) {
                if (goal == Goal.COMPACT) {
                    vacuumIfDue(cancelled);
                }
                done &= passOverDeadLetters(request.forLettersOf(table), held, cancelled);
            }
            return done || held.getAsBoolean();
        } catch (RuntimeException | Error e) {
            listener.failed(table.location(), Outcome.Failed.of(e, null).problem());
            return true;
        }
    }

    private boolean isPaused() {
        boolean before = paused;
        paused = table.snapshot().settings().get(Settings.COMPACTION_PAUSED);
        if (paused && !before) {
            listener.paused(table.location());
        }
        return paused;
    }

    private void vacuumIfDue(BooleanSupplier cancelled) {
        Retention retention = Retention.of(table.snapshot().settings());
        Duration between =
                Comparators.min(retention.removed().dividedBy(VACUUMS_PER_RETENTION), LONGEST_BETWEEN_VACUUMS);
        Instant now = table.clock().instant();
        if (!lastVacuum.plus(between).isAfter(now)) {
            lastVacuum = now;
            VacuumResult result = new Vacuum(table, retention).run(cancelled);
            if (!result.garbage().isEmpty()) {
                listener.vacuumed(table.location(), result);
            }
        }
    }

    private boolean passOverDeadLetters(Request request, BooleanSupplier held, BooleanSupplier cancelled)
            throws InterruptedException {
        boolean done = true;
        for (Table letters : DeadLetters.of(table.snapshot())) {
            Caretaker caretaker = deadLetters.computeIfAbsent(
                    letters.location(), place -> new Caretaker(letters, PartitionFilter.ALL, runner, listener));
            done &= caretaker.pass(request, held, cancelled);
        }
        return done;
    }
}
