package io.alluvium.internal.sink.compact;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.compaction.Caretaker;
import io.alluvium.internal.compaction.PartitionFilter;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.rewrite.StepRunner;
import io.alluvium.internal.sink.metrics.ShapeMetrics;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Times the passes over a job's tables, on background threads. A table has one pass at a time. Its interval is read
 * again every second, so that a new one applies at once.
 */
final class Passes {
    private static final Duration LONGEST_SLEEP = Duration.ofSeconds(1);
    private static final int END_SECONDS = 10;

    private final Assignment assignment;
    private final StepRunner runner;
    private final JobListener listener;
    private final MetricGroup operator;
    private final MemoryBudget memory;
    private final ScheduledThreadPoolExecutor threads;

    /** For the task's thread alone. */
    private final Map<TableLocation, Watched> tables = new LinkedHashMap<>();

    private volatile boolean cancelled;
    private volatile boolean ending;
    private @Nullable CompletableFuture<Void> finished;

    Passes(Assignment assignment, StepRunner runner, JobListener listener, MetricGroup operator, MemoryBudget memory) {
        this.memory = memory;
        this.assignment = assignment;
        this.runner = runner;
        this.listener = listener;
        this.operator = operator;
        ThreadFactoryBuilder named = new ThreadFactoryBuilder().setNameFormat("compaction-planner-%d");
        // These threads mostly wait for rewriters, and one more than those keeps a long pass from holding up the rest.
        threads = new ScheduledThreadPoolExecutor(
                runner.capacity() + 1, named.setDaemon(true).build());
        threads.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    void watch(TableLocation location, boolean lagging) {
        Watched table = tables.computeIfAbsent(location, absent -> new Watched(location, lagging));
        table.lagging = lagging;
        table.reportShape();
    }

    /** Lets steps that are under way finish, and makes the last passes, once however often it is called. */
    CompletableFuture<Void> finish() {
        if (finished == null) {
            ending = true;
            finished = CompletableFuture.allOf(tables.values().stream()
                    .map(table -> CompletableFuture.runAsync(table::lastPasses, threads))
                    .toArray(CompletableFuture<?>[]::new));
        }
        return finished;
    }

    /**
     * A commit that is under way is not interrupted, since its outcome would then be unknown.
     *
     * @param endSteps answers the steps for which passes still wait
     */
    void close(Runnable endSteps) throws InterruptedException {
        cancelled = true;
        threads.shutdown();
        endSteps.run();
        threads.awaitTermination(END_SECONDS, TimeUnit.SECONDS);
    }

    private final class Watched {
        private final Table table;
        private final Caretaker caretaker;
        private final ShapeMetrics shape;
        private volatile boolean lagging;

        /** Inline, the first pass waits an interval too: a job that has just started is catching up. */
        private @Nullable Instant lastPass = assignment.mode() == Mode.INLINE ? Instant.now() : null;

        Watched(TableLocation location, boolean lagging) {
            this.lagging = lagging;
            PartitionFilter partitions = assignment.partitions().getOrDefault(location, PartitionFilter.ALL);
            table = Table.open(location, memory).withFiles();
            caretaker = new Caretaker(table, partitions, runner, listener);
            shape = new ShapeMetrics(operator, location);
            listener.metricsOf(location);
            if (assignment.mode() != Mode.ONCE) {
                wakeAfter(Duration.ZERO);
            }
        }

        /** A committer does that itself. */
        void reportShape() {
            if (assignment.mode() != Mode.INLINE) {
                shape.observe(table::snapshot);
            }
        }

        void wakeAfter(Duration sleep) {
            if (!cancelled && !ending) {
                var unused = threads.schedule(this::tick, sleep.toMillis(), TimeUnit.MILLISECONDS);
            }
        }

        /** The executor would swallow whatever this throws, and no later tick would come. */
        private synchronized void tick() {
            Duration interval = caretaker.interval();
            try {
                if (!lagging && (lastPass == null || !lastPass.plus(interval).isAfter(Instant.now()))) {
                    lastPass = Instant.now();
                    pass(Goal.COMPACT, () -> lagging || ending);
                }
            } finally {
                wakeAfter(Comparators.min(interval, LONGEST_SLEEP));
            }
        }

        synchronized void lastPasses() {
            Goal goal = assignment.mode() == Mode.INLINE ? Goal.TIDY_DELTASTORE : Goal.COMPACT;
            boolean done = false;
            while (!done) {
                // Ingest does not outstay its input by more than one budget.
                done = pass(goal, () -> false) || assignment.mode() == Mode.INLINE;
            }
        }

        /** Asked between steps, which is the only occasion to report in a job whose input has ended. */
        private boolean isCancelled() {
            reportShape();
            return cancelled || listener.wantsStop();
        }

        private boolean pass(Goal goal, BooleanSupplier yields) {
            try {
                return caretaker.pass(goal, yields, this::isCancelled);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return true;
            }
        }
    }
}
