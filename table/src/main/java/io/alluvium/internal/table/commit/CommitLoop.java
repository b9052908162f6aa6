package io.alluvium.internal.table.commit;

import com.google.common.util.concurrent.Uninterruptibles;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.versions.NextVersion;
import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rows.NewConstraints;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Plans an operation on the latest version, validates it there, and claims the next version, until a claim succeeds.
 * Once its entry is in the log, nothing is thrown.
 */
final class CommitLoop {
    private static final int MAX_LOST_RACES = 1000;

    private final Table table;
    private final @Nullable TableDefinition definition;
    private final Operation operation;
    private final Function<Attempt, Notes> notes;
    private final Custody custody;
    private final NewConstraints newConstraints = new NewConstraints();
    private @Nullable Attempt last;

    CommitLoop(Table table, @Nullable TableDefinition definition, Operation operation, Function<Attempt, Notes> notes) {
        this.table = table;
        this.definition = definition;
        this.operation = operation;
        this.notes = notes;
        custody = new Custody(table, operation);
    }

    CommitResult run() {
        try (custody;
                Planning planning = new Planning(table, this::latest, this::plan)) {
            for (int lost = 0; lost < MAX_LOST_RACES; lost++) {
                Optional<CommitResult> result = commit(planning.snapshot(), planning.plan());
                if (result.isPresent()) {
                    return result.get();
                }
                int pause = ThreadLocalRandom.current().nextInt(Math.min(lost, 50) + 1);
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(pause));
                planning.catchUp();
            }
        }
        throw table.conflict("other writers came first " + MAX_LOST_RACES + " times in a row");
    }

    private TableSnapshot latest() {
        TableSnapshot snapshot = definition == null ? table.snapshot() : table.latestOrNew(definition);
        table.confirmCommits();
        return snapshot;
    }

    private Plan plan(TableSnapshot snapshot) {
        custody.planning();
        Attempt attempt = new Attempt(definition == null ? snapshot : snapshot.withSettings(definition), custody, last);
        last = attempt;
        Notes callers = notes.apply(attempt);
        if (attempt.isWithdrawn()) {
            return Plan.WITHDRAWN;
        }
        Actions actions = operation.plan(attempt).with(callers);
        custody.planned(actions);
        Map<String, String> settings = new LinkedHashMap<>(operation.settings());
        settings.putAll(definition == null ? Map.of() : definition.settings());
        return new Plan(
                operation, actions.hasFiles() ? actions.with(table.turns().ending(snapshot)) : actions, settings);
    }

    /** Empty if a rival came first. */
    private Optional<CommitResult> commit(TableSnapshot snapshot, Plan plan) {
        if (operation.restored() == null) {
            snapshot.checkUnbroken();
        }
        LogEntry entry = NextEntry.of(snapshot, plan);
        if (entry == null || plan.equals(Plan.WITHDRAWN)) {
            return Optional.of(new CommitResult(snapshot, null));
        }
        NextVersion next = table.log().prepare(snapshot.state(), entry);
        TableSnapshot after = new TableSnapshot(table, next.state());
        new CommitChecks(snapshot, plan, custody).run(after);
        newConstraints.check(snapshot, after);
        return custody.claim(next).map(state -> new CommitResult(new TableSnapshot(table, state), entry));
    }
}
