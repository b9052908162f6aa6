package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.Summary;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.sink.CommitNotice;
import io.alluvium.internal.sink.Failures;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Learns of tables from its input, and emits the steps that the {@link Passes} over them want carried out. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class PlanOperator extends AbstractStreamOperator<Messages.Order>
        implements OneInputStreamOperator<CommitNotice, Messages.Order>, BoundedOneInput {
    private static final long serialVersionUID = 1;

    private final Assignment assignment;
    private final String channel;
    private transient MailboxExecutor mailbox;
    private transient Dispatcher dispatcher;
    private transient JobListener listener;
    private transient Passes passes;

    PlanOperator(Assignment assignment, String channel) {
        this.assignment = assignment;
        this.channel = channel;
    }

    @Override
    public void open() {
        mailbox = getContainingTask()
                .getMailboxExecutorFactory()
                .createExecutor(getOperatorConfig().getChainIndex());
        dispatcher = Dispatcher.open(
                channel,
                assignment.rewriters(),
                order -> onTaskThread(() -> output.collect(new StreamRecord<>(order))));
        listener = new JobListener(assignment.listener().get(), getMetricGroup());
        passes = new Passes(assignment, dispatcher, listener, getMetricGroup());
    }

    @Override
    public void processElement(StreamRecord<CommitNotice> element) {
        listener.metricsOf(element.getValue().table());
        passes.notice(element.getValue());
    }

    @Override
    public void endInput() throws InterruptedException {
        AtomicBoolean finished = new AtomicBoolean();
        passes.finish(() -> onTaskThread(() -> finished.set(true)));
        while (!finished.get()) {
            mailbox.yield();
        }
        if (assignment.mode() == Mode.ONCE && listener.failures() > 0) {
            throw Failures.forFlink(new AlluviumException(Summary.describeFailures(listener.failures())));
        }
    }

    @Override
    public void close() throws Exception {
        try {
            if (passes != null) {
                passes.cancel();
                dispatcher.close();
                passes.awaitEnd();
            }
        } finally {
            super.close();
        }
    }

    private void onTaskThread(Runnable action) {
        try {
            mailbox.execute(action::run, "compaction");
        } catch (RejectedExecutionException e) {
            LOG.debug("The task is closing, and that ends the steps which are pending", e);
        }
    }
}
