package io.alluvium.internal.sink;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** An operator that uses its slot's resources, and may have threads of its own. */
public abstract class SlotOperator<I, O> extends AbstractStreamOperator<O> implements OneInputStreamOperator<I, O> {
    private static final long serialVersionUID = 1;

    private transient @Nullable Slot slot;

    /** For the task's thread. */
    protected final Slot slot() throws Exception {
        if (slot == null) {
            slot = new Slot(getContainingTask().getEnvironment());
        }
        return slot;
    }

    /** Any thread may call it. Returns false if the task is closing, and takes no more work. */
    @CanIgnoreReturnValue
    protected final boolean onTaskThread(Runnable action) {
        try {
            mailbox().execute(action::run, "Alluvium");
            return true;
        } catch (RejectedExecutionException closing) {
            return false;
        }
    }

    /** Meanwhile the task's thread does what other threads ask of it. */
    protected final void await(CompletableFuture<?> work) throws InterruptedException {
        var unused = work.whenComplete((result, error) -> onTaskThread(() -> {}));
        while (!work.isDone()) {
            mailbox().yield();
        }
    }

    /** Gives up what the operator holds, ahead of its slot. It may never have been opened. */
    protected void release() throws Exception {}

    @Override
    public final void close() throws Exception {
        IOUtils.closeAll(this::release, slot, super::close);
    }

    private MailboxExecutor mailbox() {
        return getContainingTask()
                .getMailboxExecutorFactory()
                .createExecutor(getOperatorConfig().getChainIndex());
    }
}
