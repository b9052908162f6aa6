package io.alluvium.internal.compaction;

import com.google.common.collect.Comparators;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.policy.Words;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.compaction.rewrite.Rewrite;
import io.alluvium.internal.compaction.rewrite.RewriteCommit;
import io.alluvium.internal.compaction.rewrite.StepRunner;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.Turns;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** One run of a {@link Compactor}. Its thread plans and commits, and the runner's threads rewrite. */
final class Run {
    /** Steps that finish within this time share a version, so that many small partitions do not flood the log. */
    private static final Duration COMMIT_WINDOW = Duration.ofSeconds(2);

    private final Table table;
    private final Request request;
    private final Scope scope;
    private final Limits limits;
    private final StepRunner runner;
    private final Setbacks setbacks;
    private final Listener listener;
    private final BlockingQueue<Finished> finished = new LinkedBlockingQueue<>();
    private final List<Rewrite> uncommitted = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();
    private final Contention contention = new Contention();
    private final IdentityHashMap<Step, Duration> durations = new IdentityHashMap<>();
    private long commitDeadline;
    private long bytesStarted;
    private int committed;
    private long rowsEncoded;

    private record Finished(Step step, Outcome outcome, Duration took) {}

    Run(Table table, Request request, Limits limits, StepRunner runner, Setbacks setbacks, Listener listener) {
        this.table = table;
        this.request = request;
        this.limits = limits;
        this.runner = runner;
        this.setbacks = setbacks;
        this.listener = listener;
        TableSnapshot start = table.snapshot();
        start.checkWritable();
        scope = new Scope(start, table.clock().instant(), request.partitions());
    }

    Summary execute() throws InterruptedException {
        List<Step> due = plan();
        for (; !due.isEmpty() && !limits.reached(bytesStarted); due = plan()) {
            if (contention.isHopeless()) {
                fail(describeLeft(due));
                break;
            }
            int settled = committed + failures.size();
            durations.clear();
            if (request.goal().isCommand() && contention.isHigh()) {
                runShortRound(due);
            } else {
                runRound(due.iterator(), COMMIT_WINDOW);
            }
            contention.endRound(committed + failures.size() > settled);
        }
        return new Summary(committed, rowsEncoded, List.copyOf(failures), due.isEmpty());
    }

    private String describeLeft(List<Step> due) {
        return "Left undone: " + Words.count(due.size(), "step") + " over "
                + Words.count(due.stream().mapToLong(Step::liveRows).sum(), "row") + ", such as " + due.get(0)
                + ". Other writers replaced the files " + contention.lostRounds()
                + " times in a row while they were rewritten. Run again while those writers are stopped.";
    }

    /** As many steps as run at once, with one commit, since that ends the turn. */
    private void runShortRound(List<Step> due) throws InterruptedException {
        Optional<Duration> turn = contention.beginRound();
        try {
            turn.ifPresent(table.turns()::take);
            List<Step> steps = turn.isPresent() ? plan() : due;
            runRound(steps.stream().limit(runner.capacity()).iterator(), Turns.LONGEST);
        } finally {
            table.turns().end();
        }
    }

    private List<Step> plan() {
        TableSnapshot snapshot = table.snapshot();
        if (request.goal().isCommand()) {
            scope.follow(snapshot);
        }
        setbacks.forgetRemoved(snapshot);
        List<DataFile> files = snapshot.files().stream()
                .filter(file -> scope.contains(file) && !setbacks.isUnreadable(file, scope.start()))
                .toList();
        RowgroupDirectory directory = RowgroupDirectory.of(files, snapshot.settings(), table.deleteBitmaps()::read);
        return request.policy(snapshot, scope.start()).plan(directory, scope.written()).steps().stream()
                .filter(step -> !setbacks.holdsBack(step, scope.start()))
                .toList();
    }

    private void runRound(Iterator<Step> steps, Duration window) throws InterruptedException {
        int running = 0;
        while (true) {
            for (; running < runner.capacity() && steps.hasNext() && !limits.reached(bytesStarted); running++) {
                Step step = steps.next();
                bytesStarted += step.bytes();
                start(step);
            }
            if (running == 0) {
                commit();
                return;
            }
            Finished next = uncommitted.isEmpty()
                    ? finished.take()
                    : finished.poll(commitDeadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (next != null) {
                running--;
                durations.put(next.step, next.took);
                accept(next.step, next.outcome, window);
            }
            if (System.nanoTime() - commitDeadline >= 0) {
                commit();
            }
        }
    }

    private void start(Step step) {
        Instant start = table.clock().instant();
        runner.start(
                table,
                step,
                limits.cancelled(),
                outcome -> finished.add(new Finished(
                        step, outcome, Duration.between(start, table.clock().instant()))));
    }

    private void accept(Step step, Outcome outcome, Duration window) {
        if (outcome instanceof Outcome.Written written) {
            if (uncommitted.isEmpty()) {
                commitDeadline = System.nanoTime() + window.toNanos();
            }
            uncommitted.add(new Rewrite(step, written));
        } else if (outcome instanceof Outcome.Committed) {
            count(step);
        } else if (outcome instanceof Outcome.Overtaken
                || (outcome instanceof Outcome.Failed failed && isOutdated(step, failed))) {
            drop(step);
        } else if (!limits.cancelled().getAsBoolean()) {
            setBack(step, (Outcome.Failed) outcome);
        }
    }

    /** Vacuum may have deleted what another writer replaced, which is no fault of the table. */
    private boolean isOutdated(Step step, Outcome.Failed failure) {
        return !failure.suspects(step).stream().allMatch(table.snapshot()::isLive);
    }

    private void commit() {
        List<Rewrite> rewrites = List.copyOf(uncommitted);
        uncommitted.clear();
        Set<Rewrite> included;
        try {
            included = rewrites.isEmpty()
                    ? Set.of()
                    : RewriteCommit.commit(table, rewrites, request.goal().operation());
        } catch (AlluviumException | UncheckedIOException e) {
            rewrites.forEach(rewrite -> setBack(rewrite.step(), Outcome.Failed.of(e, null)));
            return;
        }
        for (Rewrite rewrite : rewrites) {
            if (included.contains(rewrite)) {
                scope.addWritten(rewrite.written().allFiles());
                count(rewrite.step());
            } else {
                drop(rewrite.step());
            }
        }
    }

    private void count(Step step) {
        committed++;
        rowsEncoded += step.rowsEncoded();
        listener.committed(table.location(), step);
    }

    private void drop(Step step) {
        contention.spoilt(durations.getOrDefault(step, Duration.ZERO));
        listener.dropped(table.location(), step);
    }

    private void setBack(Step step, Outcome.Failed failure) {
        setbacks.record(
                step, failure, Comparators.max(scope.start(), table.clock().instant()));
        fail("The step " + step + " failed. " + failure.message());
    }

    private void fail(String message) {
        failures.add(message);
        listener.failed(table.location(), message);
    }
}
