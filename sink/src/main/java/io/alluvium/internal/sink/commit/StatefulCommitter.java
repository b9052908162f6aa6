package io.alluvium.internal.sink.commit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.sink.commit.CommitterState.Committable;
import io.alluvium.internal.sink.commit.Marks.Mark;
import io.alluvium.internal.table.CommitOverwrittenException;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.commit.CheckedRows;
import io.alluvium.internal.table.commit.NewRows;
import io.alluvium.internal.table.keyed.KeyedMerger;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits each committable once, in order. It assumes that a committable is committed only when the job will not fall
 * back to a state from before it, so its files are the only copy of their rows, and it never deletes one.
 *
 * <p>Every commit leaves a {@link Mark}, and every attempt at one first looks for a mark of this lineage that is newer
 * than the version last seen. If that names a pending committable, it and those before it are done. Any other mark
 * means that the table has rows which the source is going to send again. A mark that has vanished means that another
 * engine has overwritten its commit, with rows that the source is not going to send again.
 */
public final class StatefulCommitter {
    private static final Logger LOG = LoggerFactory.getLogger(StatefulCommitter.class);
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Table table;
    private final String tableId;
    private final long lineage;
    private final boolean restored;
    private final List<Committable> pending;
    private final List<CheckedRows> unsealed = new ArrayList<>();
    private final KeyedMerger merger;
    private long attempt;
    private long version;
    private long committed;
    private long sequence;

    /** Whether an earlier attempt has committed the whole input, which the job is now reading again. */
    private boolean complete;

    private StatefulCommitter(Table table, KeyedMerger merger, CommitterState state, boolean restored) {
        this.table = table;
        this.merger = merger;
        this.restored = restored;
        tableId = state.tableId();
        lineage = state.lineage();
        attempt = state.attempt();
        version = state.version();
        committed = state.committed();
        pending = new ArrayList<>(state.pending());
    }

    /**
     * Starts without a state.
     *
     * @param lineage not negative, and the same for every restart of one submission
     * @param version any from before that submission's first commit
     */
    public static StatefulCommitter start(
            Table table, KeyedMerger merger, long lineage, long version, boolean acceptDuplicates) {
        TableSnapshot snapshot = table.snapshot();
        CommitterState state = new CommitterState(
                snapshot.tableId(), lineage, newAttempt(), Math.min(version, snapshot.version()), -1, List.of());
        return new StatefulCommitter(table, merger, state, false).recover(acceptDuplicates);
    }

    /** Commits what is still pending of a {@link #state}, and goes on from there. */
    public static StatefulCommitter restore(Table table, KeyedMerger merger, byte[] state, boolean acceptDuplicates) {
        return new StatefulCommitter(table, merger, CommitterState.fromBytes(state), true).recover(acceptDuplicates);
    }

    public void add(CheckedRows part) {
        if (!part.changes().isEmpty()) {
            unsealed.add(part);
        }
    }

    /** Makes a committable of what has been added, and returns the number up to which to {@link #commit} for it. */
    public long seal() {
        return sealAs(sequence + 1);
    }

    /** As {@link #seal}, at an end of input that no checkpoint follows. */
    public long sealLast() {
        return sealAs(Mark.END);
    }

    /** The sealed committables, and what it takes to tell later whether they were committed. */
    public byte[] state() {
        return new CommitterState(tableId, lineage, attempt, version, committed, pending).toBytes();
    }

    /** Makes one version of the committables up to this one, or none if they hold nothing. */
    @CanIgnoreReturnValue
    public CommitResult commit(long upTo) {
        try {
            return commitDue(upTo);
        } catch (CommitOverwrittenException e) {
            throw overwritten(e.version());
        } catch (CommitConflictException e) {
            // An attempt that has not noticed its end yet may have committed the files, and deleted the spent ones.
            TableSnapshot latest = table.snapshot();
            catchUp(latest);
            if (!due(upTo).isEmpty()) {
                throw lost(e);
            }
            return new CommitResult(latest, null);
        }
    }

    /** Takes a last look at the recent commits, as no later checkpoint will notice one that has been overwritten. */
    public void confirm() {
        try {
            table.confirmAllCommits();
        } catch (CommitOverwrittenException e) {
            throw overwritten(e.version());
        }
    }

    private static long newAttempt() {
        return RANDOM.nextLong() >>> 1;
    }

    private StatefulCommitter recover(boolean acceptDuplicates) {
        TableSnapshot snapshot = table.snapshot();
        if (acceptDuplicates && !follows(snapshot)) {
            LOG.warn("{} has moved past this sink's state, and may now get rows twice", table.location());
            if (!pending.isEmpty()) {
                dropUpTo(new Marks(snapshot, lineage).reached(markOf(pending), version));
            }
            version = snapshot.version();
        }
        commit(Mark.END);
        attempt = newAttempt();
        return this;
    }

    private long sealAs(long number) {
        sequence = number;
        if (!unsealed.isEmpty()) {
            pending.add(new Committable(number, List.copyOf(unsealed)));
            unsealed.clear();
        }
        return number;
    }

    private CommitResult commitDue(long upTo) {
        TableSnapshot latest = table.snapshot();
        table.confirmCommits();
        catchUp(latest);
        List<Committable> due = due(upTo);
        if (due.isEmpty()) {
            return new CommitResult(latest, null);
        }
        List<CheckedRows> parts = due.stream()
                .flatMap(committable -> committable.parts().stream())
                .toList();
        CommitResult result = NewRows.checkpointed(parts).into(latest, merger).commit(table, next -> {
            catchUp(next.snapshot());
            return due.equals(due(upTo))
                    ? Notes.of("STREAMING UPDATE").and(new Marks(next.snapshot(), lineage).set(markOf(due)))
                    : next.withdraw();
        });
        if (!result.committed()) {
            return commitDue(upTo);
        }
        dropUpTo(upTo);
        version = result.version();
        committed = version;
        return result;
    }

    private void catchUp(TableSnapshot snapshot) {
        if (!follows(snapshot)) {
            throw new AlluviumException(Problem.of(
                            "The table %s has moved past this sink's state: after version %d it got rows from another"
                                    + " run of the same job, which this one would write again.",
                            table.location(), version)
                    .remedy("Restore the newest checkpoint or savepoint of that run, and run one copy only.")
                    .remedy("To go on from this state anyway, set %s.", Option.ACCEPT_DUPLICATES.with(true)));
        }
    }

    /** Takes note of what has been committed since the last look. False if that is more than this attempt knows of. */
    private boolean follows(TableSnapshot snapshot) {
        if (!snapshot.tableId().equals(tableId) || snapshot.version() < version) {
            throw new AlluviumException(Problem.of(
                            "This sink's state belongs to another table than the one that is now at %s, or to a later"
                                    + " copy of it.",
                            table.location())
                    .remedy("Check the path.")
                    .remedy(Marks.DROP_STATE));
        }
        Marks marks = new Marks(snapshot, lineage);
        if (committed >= 0 && marks.isOverwritten(committed)) {
            throw overwritten(committed);
        }
        Mark mark = marks.lastAfter(version).orElse(null);
        if (mark != null) {
            if (!restored && mark.sequence() == Mark.END) {
                complete = true;
            } else if (mark.attempt() == attempt
                    && pending.stream().anyMatch(own -> own.sequence() == mark.sequence())) {
                dropUpTo(mark.sequence());
            } else {
                return false;
            }
        }
        if (complete) {
            pending.clear();
        } else {
            version = snapshot.version();
            committed = marks.lastVersion().orElse(committed);
        }
        return true;
    }

    private List<Committable> due(long upTo) {
        return pending.stream().filter(own -> own.sequence() <= upTo).toList();
    }

    private void dropUpTo(long done) {
        pending.removeIf(own -> own.sequence() <= done);
    }

    private Mark markOf(List<Committable> committables) {
        return new Mark(attempt, committables.get(committables.size() - 1).sequence());
    }

    private AlluviumException overwritten(long lostVersion) {
        String cause = "Another engine has overwritten version " + lostVersion + " of " + table.location()
                + ", which held rows of this sink. Spark's default log store for S3 does that.";
        return new AlluviumException(Problem.of(cause)
                .remedy("Keep such writers away from the table.")
                .remedy("Then restore a checkpoint or savepoint from before that version was made, or start without"
                        + " state, from a position of the source before those rows."));
    }

    private static AlluviumException lost(CommitConflictException conflict) {
        return new AlluviumException(Problem.of(
                        "%s The sink cannot read the rows of that checkpoint again.",
                        conflict.problem().cause())
                .remedy("Start without state, from a position of the source before those rows."));
    }
}
