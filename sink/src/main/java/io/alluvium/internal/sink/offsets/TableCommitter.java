package io.alluvium.internal.sink.offsets;

import com.google.common.base.Stopwatch;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.TypeConflictException;
import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.sink.metrics.CommitMetrics;
import io.alluvium.internal.sink.write.Intake;
import io.alluvium.internal.sink.write.WriteResult;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.CommitOutcomeUnknownException;
import io.alluvium.internal.table.CommitOverwrittenException;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.Ledgers;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.progress.Range;
import io.alluvium.internal.table.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.flink.metrics.MetricGroup;

/**
 * Makes one version of a table out of files and the ranges of input that they hold. Every attempt checks that each
 * range starts at the table's position, and that check alone is what keeps a row from being lost or doubled. When it
 * fails the files are dropped, and the job restarts and reads from the table's positions.
 */
final class TableCommitter {
    private static final String OPERATION = "STREAMING UPDATE";

    private final Table table;
    private final String pipeline;
    private final long epoch;
    private final CommitHooks hooks;
    private final CommitMetrics metrics;
    private final Ledgers ledgers;
    private final KeyedMerger merger = new KeyedMerger();
    private final List<WriteResult> waiting = new ArrayList<>();

    TableCommitter(Table table, String pipeline, long epoch, CommitHooks hooks, MetricGroup operator) {
        this.table = table;
        this.pipeline = pipeline;
        this.epoch = epoch;
        this.hooks = hooks;
        metrics = new CommitMetrics(operator, table.location());
        ledgers = new Ledgers(table, pipeline);
    }

    void add(WriteResult result) {
        waiting.add(result);
    }

    /** Returns what it has committed. */
    @CanIgnoreReturnValue
    Intake commit() {
        Intake intake = new Intake(List.copyOf(waiting));
        waiting.clear();
        Stopwatch stopwatch = Stopwatch.createStarted();
        TableSnapshot after;
        try {
            after = commit(intake);
        } catch (CommitOutcomeUnknownException e) {
            throw e;
        } catch (CommitOverwrittenException e) {
            discard(intake);
            throw readAgain(e);
        } catch (RuntimeException e) {
            discard(intake);
            if (e instanceof CommitConflictException) {
                prepareRetry(intake);
            }
            throw e;
        }
        if (!intake.ranges().isEmpty()) {
            metrics.committed(intake.tally(), intake.files(), stopwatch.elapsed(), intake.oldestTime());
            hooks.committed(progress(after), intake.tally());
        }
        ledgers.finish(after);
        metrics.roundEnded(after);
        return intake;
    }

    /** Looks once more at the commits that were made, after the last. */
    void finish() {
        try {
            table.confirmAllCommits();
        } catch (CommitOverwrittenException e) {
            throw readAgain(e);
        }
    }

    void abort() {
        discard(new Intake(waiting));
    }

    private TableSnapshot commit(Intake intake) {
        Progress before = progress(table.snapshot());
        table.confirmCommits();
        before.checkNotFenced(epoch);
        hooks.checkTable(before);
        Set<String> inputs = intake.ranges().keySet();
        if (inputs.isEmpty()) {
            table.renewTransactions(before.snapshot());
            return before.snapshot();
        }
        hooks.check(before, inputs, intake.tally());
        Ledgers.Prepared letters = ledgers.prepare(
                before.snapshot(), intake.deadLetters(), place -> hooks.replayProperties(before, inputs, place));
        return table.commit(snapshot -> {
                    Commit commit = plan(progress(snapshot), intake);
                    letters.decide(commit, snapshot);
                    return merger.apply(snapshot, intake.changes(), commit);
                })
                .snapshot();
    }

    private Commit plan(Progress progress, Intake intake) {
        Commit commit = Commit.of(OPERATION).parameter("pipeline", pipeline);
        progress.claim(commit, epoch);
        hooks.checkTable(progress);
        intake.properties().forEach(commit::property);
        for (Range range : intake.ranges().values()) {
            if (!progress.position(range.name()).equals(OptionalLong.of(range.from()))) {
                throw new CommitConflictException("Another writer has moved the offset of " + range.name() + " in "
                        + table.location() + " from " + range.from() + ".");
            }
            progress.setPosition(commit, range.name(), range.to(), range.leaderEpoch());
        }
        List<TypeConflictException> conflicts = new ArrayList<>();
        growSchema(progress.snapshot(), intake, conflicts);
        if (!conflicts.isEmpty()) {
            throw new CommitConflictException("Two writers gave a new column different types. "
                    + conflicts.get(0).getMessage());
        }
        if (!intake.wasCheckedAgainst(progress.snapshot().constraints())) {
            throw new CommitConflictException("The constraints of " + table.location() + " have changed.");
        }
        Tally tally = intake.tally();
        return commit.metric("numMessages", tally.messages())
                .metric("numDeadLetters", tally.deadLetters())
                .metric("numTombstones", tally.tombstones())
                .metric("numFilteredRows", tally.filtered())
                .metric(CommitInfo.PENDING_MESSAGES, intake.backlog());
    }

    /**
     * Sees to it that reading again does not meet the same conflict: an older copy of the pipeline is fenced, and a
     * new column keeps the first writer's type.
     */
    private void prepareRetry(Intake intake) {
        table.commit(snapshot -> {
            Commit commit = Commit.of("TAKE OVER").parameter("pipeline", pipeline);
            progress(snapshot).claim(commit, epoch);
            List<TypeConflictException> conflicts = new ArrayList<>();
            StructType schema = growSchema(snapshot, intake, conflicts);
            return conflicts.isEmpty() ? commit : commit.mergeSchema(schema);
        });
    }

    /** The table's schema with the columns of every writer that agrees with those before it. */
    private static StructType growSchema(TableSnapshot snapshot, Intake intake, List<TypeConflictException> conflicts) {
        boolean widening = snapshot.settings().get(Settings.TYPE_WIDENING);
        StructType schema = snapshot.schema();
        for (StructType written : intake.schemas()) {
            try {
                StructType grown = Schemas.merge(schema, written, widening);
                // Without widening, a file may not hold a narrower type than its table either.
                Schemas.merge(written, grown, widening);
                schema = grown;
            } catch (TypeConflictException e) {
                conflicts.add(e);
            }
        }
        return schema;
    }

    /** The positions were lost with the rows, so a restart makes up for both. */
    private static CommitConflictException readAgain(CommitOverwrittenException loss) {
        return new CommitConflictException(loss.getMessage() + " The messages of that commit are read again.");
    }

    private void discard(Intake intake) {
        table.discard(intake.files());
        ledgers.discard(intake.deadLetters());
    }

    private Progress progress(TableSnapshot snapshot) {
        return new Progress(snapshot, pipeline);
    }
}
