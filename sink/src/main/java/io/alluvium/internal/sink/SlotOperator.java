package io.alluvium.internal.sink;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.memory.MemoryBudget;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.memory.MemoryManager;
import org.apache.flink.runtime.memory.SharedResources;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.util.IOUtils;

/**
 * An operator that shares resources with the others of its slot, and may have threads of its own. Flink keeps such a
 * resource for as long as an operator has a lease on it.
 */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
public abstract class SlotOperator<I, O> extends AbstractStreamOperator<O> implements OneInputStreamOperator<I, O> {
    private static final long serialVersionUID = 1;

    private transient Deque<AutoCloseable> leases;
    private transient MemoryBudget memory;
    private transient MailboxExecutor mailbox;

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        leases = new ArrayDeque<>();
        int place = getOperatorConfig().getChainIndex();
        mailbox = getContainingTask().getMailboxExecutorFactory().createExecutor(place);
        Environment task = getContainingTask().getEnvironment();
        SharedResources taskManager = task.getSharedResources();
        // Its other slots may run other jobs.
        String name = "alluvium-memory:" + task.getJobID();
        SlotMemory ifFirst = SlotMemory.of(task.getTaskManagerInfo().getConfiguration());
        memory = taskManager
                .getOrAllocateSharedResource(name, this, size -> ifFirst, 0)
                .resourceHandle()
                .budget();
        leases.push(() -> taskManager.release(name, this, size -> {}));
        // Each slot has one memory manager.
        memory.join(task.getMemoryManager());
        leases.push(() -> memory.leave(task.getMemoryManager()));
    }

    /** The one budget of all operators in this slot, and in the job's other slots of this task manager. */
    public final MemoryBudget memory() {
        return memory;
    }

    /** The slot's one resource of this name, which is made for the first operator that asks. */
    public final <T extends AutoCloseable> T share(String name, Supplier<T> maker) throws Exception {
        MemoryManager slot = getContainingTask().getEnvironment().getMemoryManager();
        return own(slot.<T>getExternalSharedMemoryResource(name, size -> maker.get(), 0))
                .getResourceHandle();
    }

    /** Has it closed with the operator, ahead of all that the operator owned before. */
    @CanIgnoreReturnValue
    protected final <T extends AutoCloseable> T own(T resource) {
        leases.push(resource);
        return resource;
    }

    /** Any thread may call it. Returns false if the task is closing, and takes no more work. */
    @CanIgnoreReturnValue
    protected final boolean onTaskThread(Runnable action) {
        try {
            mailbox.execute(action::run, "Alluvium");
            return true;
        } catch (RejectedExecutionException closing) {
            return false;
        }
    }

    /** Meanwhile the task's thread does what other threads ask of it. */
    protected final void await(CompletableFuture<?> work) throws InterruptedException {
        var unused = work.whenComplete((result, error) -> onTaskThread(() -> {}));
        while (!work.isDone()) {
            mailbox.yield();
        }
    }

    @Override
    public final void close() throws Exception {
        IOUtils.closeAll(() -> IOUtils.closeAll(leases), super::close);
    }
}
