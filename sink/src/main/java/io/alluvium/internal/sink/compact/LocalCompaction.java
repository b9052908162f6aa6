package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.Listener;
import io.alluvium.internal.sink.CommitNotice;
import io.alluvium.internal.sink.SlotMemory;
import io.alluvium.internal.storage.TableLocation;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * Inline compaction of one table on background threads of one operator. Unlike {@link CompactionTopology} it asks
 * nothing of the job around it, which may be a batch job, whose operators do not run at the same time.
 */
public final class LocalCompaction {
    private final SlotRewriters rewriters;
    private final Passes passes;

    public LocalCompaction(AbstractStreamOperator<?> operator, TableLocation table) {
        rewriters = new SlotRewriters(Mode.INLINE, SlotMemory.of(operator));
        JobListener listener = new JobListener(Listener.SILENT, operator.getMetricGroup());
        listener.metricsOf(table);
        passes = new Passes(
                new Assignment(Mode.INLINE, 1, Map.of(), () -> Listener.SILENT),
                rewriters.pool(),
                listener,
                operator.getMetricGroup());
        passes.notice(new CommitNotice(table, false));
    }

    /** Tidies the deltastore, and returns when that is done. */
    public void finish() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(1);
        passes.finish(done::countDown);
        done.await();
    }

    public void close() throws InterruptedException {
        passes.cancel();
        rewriters.close();
        passes.awaitEnd();
    }
}
