package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.sink.SlotMemory;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Phaser;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Passes steps to the JVM's rewriter threads, and emits their outcomes from the task's own. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class RewriteOperator extends AbstractStreamOperator<Messages.Reply>
        implements OneInputStreamOperator<Messages.Order, Messages.Reply> {
    private static final long serialVersionUID = 1;
    private static final int CLEAN_UP_SECONDS = 10;

    private final Mode mode;
    private transient MailboxExecutor mailbox;
    private transient Map<TableLocation, Table> tables;
    private transient SlotRewriters rewriters;
    private transient Phaser underWay;
    private transient volatile boolean closed;

    RewriteOperator(Mode mode) {
        this.mode = mode;
    }

    @Override
    public void open() {
        mailbox = getContainingTask()
                .getMailboxExecutorFactory()
                .createExecutor(getOperatorConfig().getChainIndex());
        tables = new HashMap<>();
        rewriters = new SlotRewriters(mode, SlotMemory.of(this));
        underWay = new Phaser(1);
    }

    @Override
    public void processElement(StreamRecord<Messages.Order> element) {
        Messages.Order order = element.getValue();
        Table table = tables.computeIfAbsent(order.table(), Table::open);
        underWay.register();
        rewriters
                .pool()
                .start(
                        table,
                        order.step(),
                        () -> closed,
                        outcome -> reply(table, new Messages.Reply(order.id(), outcome)));
    }

    /** Waits for cancelled steps to delete their files, as the process may be about to end. */
    @Override
    public void close() throws Exception {
        closed = true;
        try {
            if (underWay != null) {
                rewriters.close();
                underWay.awaitAdvanceInterruptibly(underWay.arrive(), CLEAN_UP_SECONDS, TimeUnit.SECONDS);
            }
        } catch (TimeoutException e) {
            LOG.info("A cancelled step is slow to end, so vacuum may have to delete its files");
        } finally {
            super.close();
        }
    }

    /** On a rewriter's thread. */
    private void reply(Table table, Messages.Reply reply) {
        try {
            mailbox.execute(() -> output.collect(new StreamRecord<>(reply)), "reply to the planner");
        } catch (RejectedExecutionException ended) {
            if (reply.outcome() instanceof Outcome.Written written) {
                written.discard(table);
            }
        } finally {
            underWay.arriveAndDeregister();
        }
    }
}
