package io.alluvium.internal.table;

import com.google.common.util.concurrent.Uninterruptibles;
import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.versions.LogState;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.rows.NewConstraints;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Plans a commit on the latest version, validates it there, and claims the next version, until a claim succeeds. It
 * assumes only that storage gives each name to one writer. So an attempt has failed for certain once a rival's entry
 * is seen under its version, and never before: a write that reported an error may still land. Once its own entry is
 * there, nothing is thrown, since callers delete their files when a commit fails.
 */
final class CommitLoop {
    private static final Logger LOG = LoggerFactory.getLogger(CommitLoop.class);
    private static final int MAX_LOST_RACES = 1000;
    private static final int MAX_STORAGE_ERRORS = 4;

    private final Table table;
    private final NewConstraints newConstraints = new NewConstraints();

    CommitLoop(Table table) {
        this.table = table;
    }

    CommitResult run(Supplier<TableSnapshot> latest, Function<TableSnapshot, Commit> planner) throws IOException {
        Supplier<TableSnapshot> confirmed = () -> {
            TableSnapshot snapshot = latest.get();
            table.confirmCommits();
            return snapshot;
        };
        try (Planning planning = new Planning(table, table.turns(), confirmed, planner)) {
            for (int attempt = 0; attempt < MAX_LOST_RACES; attempt++) {
                TableSnapshot snapshot = planning.snapshot();
                Commit commit = planning.commit();
                Optional<CommitResult> result = attempt(snapshot, commit);
                if (result.isPresent()) {
                    commit.attemptFiles.clear();
                    table.deleteUncommitted(commit.spentFiles);
                    return result.get();
                }
                pause(ThreadLocalRandom.current().nextInt(Math.min(attempt, 50) + 1));
                planning.catchUp(newer -> stillApplies(commit, snapshot, newer));
            }
            planning.commit().abandon(table);
        }
        throw new CommitConflictException("Nothing was committed to " + table.location() + ": other writers came first "
                + MAX_LOST_RACES + " times in a row. Run again.");
    }

    /** Empty if a rival came first. */
    private Optional<CommitResult> attempt(TableSnapshot snapshot, Commit commit) throws IOException {
        LogEntry entry;
        TableSnapshot after;
        try {
            if (commit.restored == null) {
                snapshot.checkUnbroken();
            }
            entry = NextEntry.of(snapshot, commit);
            if (entry == null) {
                return Optional.of(new CommitResult(false, snapshot));
            }
            after = new TableSnapshot(table, table.log().next(snapshot.state(), entry));
            new CommitChecks(snapshot, commit).run(after);
            newConstraints.check(snapshot, after);
        } catch (IOException | RuntimeException | Error e) {
            commit.abandon(table);
            throw e;
        }
        if (!claim(entry)) {
            return Optional.empty();
        }
        checkpoint(after.state());
        return Optional.of(new CommitResult(true, after));
    }

    private static boolean stillApplies(Commit commit, TableSnapshot planned, TableSnapshot latest) {
        return commit.survivesAppends
                && planned.properties().equals(latest.properties())
                && planned.schema().equals(latest.schema())
                && Objects.equals(
                        planned.transactions().get(Table.VACUUM_HORIZON),
                        latest.transactions().get(Table.VACUUM_HORIZON))
                && commit.removed.stream().allMatch(latest::isLive);
    }

    /** Returns false if a rival has the version. */
    private boolean claim(LogEntry entry) {
        for (int errors = 1; ; errors++) {
            IOException failure = new IOException("the entry that took its place cannot be found");
            AlluviumException refusal = null;
            try {
                if (table.log().create(entry)) {
                    return !isOverwritten(entry);
                }
            } catch (AlluviumException e) {
                refusal = e;
                failure = new IOException(e.getMessage(), e);
            } catch (IOException | RuntimeException | Error e) {
                failure = new IOException(e instanceof Error ? e.toString() : e.getMessage(), e);
            }
            boolean absent = false;
            try {
                Optional<Boolean> own = table.log().holds(entry);
                if (own.isPresent()) {
                    return own.get();
                }
                absent = true;
            } catch (IOException | RuntimeException | Error e) {
                failure.addSuppressed(e);
            }
            if (refusal != null && absent && errors == 1) {
                throw refusal;
            }
            if (errors == MAX_STORAGE_ERRORS) {
                throw new CommitOutcomeUnknownException(
                        "Storage failed while version " + entry.version() + " of " + table.location()
                                + " was written (" + failure.getMessage() + "), and it may or may not be committed."
                                + " 'alluvium history' shows which.",
                        failure);
            }
            pause(10L << errors);
        }
    }

    /** Whether an engine that does not claim versions atomically has already replaced an entry that was created. */
    private boolean isOverwritten(LogEntry entry) {
        try {
            return !table.log().holds(entry).orElse(true);
        } catch (IOException | RuntimeException | Error e) {
            LOG.debug("Could not read back version {} of {}", entry.version(), table.location(), e);
            return false;
        }
    }

    /** The commit stands whatever happens here, a lack of memory included, and the next one tries again. */
    private void checkpoint(LogState state) {
        try {
            table.log().checkpointIfDue(state);
        } catch (IOException | RuntimeException | Error e) {
            LOG.warn(
                    "Version {} of {} is committed, but its log checkpoint is left to a later commit: {}",
                    state.version(),
                    table.location(),
                    e instanceof AlluviumException ? e.getMessage() : e.toString());
            LOG.debug("The log checkpoint failed", e);
        }
    }

    private static void pause(long milliseconds) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(milliseconds));
    }
}
