package io.alluvium.internal.table;

import com.google.common.util.concurrent.Uninterruptibles;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.log.CommitInfo;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.log.LogEntry;
import io.alluvium.internal.table.log.LogState;
import io.alluvium.internal.table.log.Tombstone;
import io.alluvium.internal.table.predicate.NewConstraints;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Plans a commit on the latest version, validates it there, and claims the next version, until a claim succeeds. It
 * assumes only that storage gives each name to one writer. So an attempt has failed for certain once a rival's entry
 * is seen under its version, and never before: a write that reported an error may still land.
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
        try (Planning planning = new Planning(table, table.turns(), latest, planner)) {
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
            entry = prepare(snapshot, commit);
            if (entry == null) {
                return Optional.of(new CommitResult(false, snapshot));
            }
            after = new TableSnapshot(table, table.log().next(snapshot.state(), entry));
            new CommitChecks(snapshot, commit).run(after);
            newConstraints.check(snapshot, after);
        } catch (IOException | RuntimeException e) {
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

    /** Null if the commit changes nothing. */
    private @Nullable LogEntry prepare(TableSnapshot snapshot, Commit commit) {
        MetadataChange change = MetadataChange.of(snapshot, commit);
        boolean creates = snapshot.version() < 0;
        boolean newProtocol = creates || !change.protocol().equals(snapshot.protocol());
        boolean newMetadata =
                creates || !change.metadata().equals(snapshot.state().metadata());
        boolean newFiles = !commit.added.isEmpty() || !commit.removed.isEmpty();
        boolean newTransactions = !snapshot.transactions().entrySet().containsAll(commit.transactions.entrySet());
        if (!newProtocol && !newMetadata && !newFiles && !newTransactions) {
            return null;
        }
        long now = table.clock().millis();
        String operation =
                !commit.operation.isEmpty() ? commit.operation : creates ? "CREATE TABLE" : "SET TBLPROPERTIES";
        CommitInfo info = new CommitInfo(
                UUID.randomUUID().toString(),
                Instant.ofEpochMilli(now),
                operation,
                commit.parameters,
                metrics(commit),
                "Alluvium");
        return new LogEntry(
                snapshot.version() + 1,
                info,
                newProtocol ? change.protocol() : null,
                newMetadata ? change.metadata() : null,
                commit.transactions,
                commit.added,
                commit.removed.stream().map(file -> new Tombstone(file, now)).toList(),
                commit.changeFiles,
                commit.dataChange);
    }

    /** Returns false if a rival has the version. */
    private boolean claim(LogEntry entry) {
        for (int errors = 1; ; errors++) {
            IOException failure = new IOException("the entry that took its place cannot be found");
            AlluviumException refusal = null;
            try {
                if (table.log().create(entry)) {
                    return true;
                }
            } catch (AlluviumException e) {
                refusal = e;
                failure = new IOException(e.getMessage(), e);
            } catch (IOException | RuntimeException e) {
                failure = new IOException(e.getMessage(), e);
            }
            boolean absent = false;
            try {
                Optional<LogEntry> found = table.log().read(entry.version());
                if (found.isPresent()) {
                    return found.get().info().id().equals(entry.info().id());
                }
                absent = true;
            } catch (IOException | RuntimeException e) {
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

    /** The commit stands whatever happens here, and the next one tries again. */
    private void checkpoint(LogState state) {
        try {
            table.log().checkpointIfDue(state);
        } catch (IOException | RuntimeException e) {
            LOG.warn("Could not write the log checkpoint of version {} of {}", state.version(), table.location(), e);
        }
    }

    private static Map<String, String> metrics(Commit commit) {
        Map<String, String> metrics = new LinkedHashMap<>();
        count(metrics, "Added", commit.added);
        count(metrics, "Removed", commit.removed);
        commit.metrics.forEach((name, value) -> metrics.put(name, value.toString()));
        return metrics;
    }

    private static void count(Map<String, String> metrics, String verb, List<DataFile> files) {
        if (!files.isEmpty()) {
            long bytes = files.stream().mapToLong(DataFile::size).sum();
            metrics.put("num" + verb + "Files", Integer.toString(files.size()));
            metrics.put("num" + verb + "Rows", Long.toString(CommitChecks.liveRows(files)));
            metrics.put("num" + verb + "Bytes", Long.toString(bytes));
        }
    }

    private static void pause(long milliseconds) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(milliseconds));
    }
}
