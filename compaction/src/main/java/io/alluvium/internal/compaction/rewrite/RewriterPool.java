package io.alluvium.internal.compaction.rewrite;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.table.Table;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Rewriters on background threads, which divide a share of the heap among them. There is one pool per share in a JVM,
 * so that memory stays bounded however many jobs and subtasks run in it. Idle threads end.
 */
public final class RewriterPool implements StepRunner {
    /** A full rowgroup of a few dozen ordinary columns fits in this. With less, fewer threads work. */
    private static final long BYTES_PER_THREAD = 384L << 20;

    private static final Outcome CUT_SHORT =
            new Outcome.Failed("Its clean-up failed too, so vacuum may have to delete its files.", null);

    /** For a process that does nothing else. */
    public static final RewriterPool ALONE =
            new RewriterPool(Runtime.getRuntime().maxMemory() / 2);

    private final ThreadPoolExecutor threads;
    private final long bytesPerThread;
    private final LongConsumer progress;

    private RewriterPool(RewriterPool shared, LongConsumer progress) {
        threads = shared.threads;
        bytesPerThread = shared.bytesPerThread;
        this.progress = progress;
    }

    public RewriterPool(long bytes) {
        int count = (int) Math.max(1, Math.min(Runtime.getRuntime().availableProcessors(), bytes / BYTES_PER_THREAD));
        bytesPerThread = bytes / count;
        threads = new ThreadPoolExecutor(
                count,
                count,
                10,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                new ThreadFactoryBuilder()
                        .setNameFormat("rewriter-%d")
                        .setDaemon(true)
                        .build());
        threads.allowCoreThreadTimeOut(true);
        progress = rows -> {};
    }

    /** The same threads, which tell of each batch of rows that they read for the steps started here. */
    public RewriterPool counting(LongConsumer rows) {
        return new RewriterPool(this, rows);
    }

    @Override
    public int capacity() {
        return threads.getCorePoolSize();
    }

    @Override
    public void start(Table table, Step step, BooleanSupplier cancelled, Consumer<Outcome> done) {
        threads.execute(() -> {
            // A full heap can strike again while the rewriter cleans up, and the planner waits for an outcome.
            Outcome outcome = CUT_SHORT;
            try {
                outcome = new Rewriter(table, bytesPerThread, cancelled, progress).rewrite(step);
            } finally {
                done.accept(outcome);
            }
        });
    }
}
