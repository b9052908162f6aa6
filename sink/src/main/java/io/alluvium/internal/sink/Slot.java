package io.alluvium.internal.sink;

import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.compaction.rewrite.RewriterPool;
import io.alluvium.internal.compaction.rewrite.StepRunner;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.write.MemoryBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.memory.OpaqueMemoryResource;
import org.apache.flink.runtime.memory.SharedResources;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * One operator's lease on what it shares with the others of its slot. Flink keeps each such resource for as long as it
 * has a lease.
 *
 * <p>Each slot brings its part of the heap to one budget, which the job's slots in a task manager have in common: one
 * rewriter with room for a full rowgroup does more good than several without. Other slots may run other jobs.
 */
public final class Slot implements AutoCloseable {
    private final Environment task;
    private final List<AutoCloseable> leases = new ArrayList<>();
    private final Joined joined;

    Slot(Environment task) throws Exception {
        this.task = task;
        SharedResources taskManager = task.getSharedResources();
        String name = "alluvium-memory:" + task.getJobID();
        joined = taskManager
                .getOrAllocateSharedResource(name, this, size -> new Joined(), 0)
                .resourceHandle();
        leases.add(() -> taskManager.release(name, this, size -> {}));
        long heap = SlotMemory.of(task.getTaskManagerInfo().getConfiguration()).heap();
        var unused = share("alluvium-heap", () -> joined.add(heap));
    }

    /** @param bytes those that the user gave this writer, if any */
    public MemoryBudget buffers(@Nullable Long bytes) {
        return new MemoryBudget(
                bytes != null
                        ? bytes
                        : SlotMemory.of(task.getTaskManagerInfo().getConfiguration())
                                .buffers());
    }

    public StepRunner rewriters() {
        return joined;
    }

    /** The slot's one resource of this name, which is made for the first operator that asks. */
    public <T extends AutoCloseable> T share(String name, Supplier<T> maker) throws Exception {
        OpaqueMemoryResource<T> lease =
                task.getMemoryManager().getExternalSharedMemoryResource(name, size -> maker.get(), 0);
        leases.add(lease);
        return lease.getResourceHandle();
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(leases);
    }

    private static final class Joined implements StepRunner, AutoCloseable {
        private long heap;
        private volatile RewriterPool pool = new RewriterPool(0);

        AutoCloseable add(long bytes) {
            resize(bytes);
            return () -> resize(-bytes);
        }

        private synchronized void resize(long change) {
            heap += change;
            pool = new RewriterPool(heap / 4);
        }

        @Override
        public int capacity() {
            return pool.capacity();
        }

        @Override
        public void start(Table table, Step step, BooleanSupplier cancelled, Consumer<Outcome> done) {
            pool.start(table, step, cancelled, done);
        }

        @Override
        public void close() {}
    }
}
