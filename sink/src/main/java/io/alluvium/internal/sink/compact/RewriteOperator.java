package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.compaction.rewrite.RewriterPool;
import io.alluvium.internal.sink.SlotOperator;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Passes steps to its slot's rewriter threads, and emits their outcomes from the task's own. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class RewriteOperator extends SlotOperator<Order, Order.Reply> {
    private static final long serialVersionUID = 1;
    private static final int CLEAN_UP_SECONDS = 10;

    private transient Map<TableLocation, Table> tables;
    private transient RewriterPool rewriters;
    private transient Phaser underWay;
    private transient volatile boolean closed;

    @Override
    public void open() {
        rewriters = new RewriterPool(memory());
        tables = new HashMap<>();
        underWay = new Phaser(1);
        own(this::cancel);
    }

    @Override
    public void processElement(StreamRecord<Order> element) {
        Order order = element.getValue();
        Table table = tables.computeIfAbsent(order.table(), place -> Table.open(place, memory()));
        underWay.register();
        rewriters.start(
                table, order.step(), () -> closed, outcome -> reply(table, new Order.Reply(order.id(), outcome)));
    }

    /** Waits for cancelled steps to delete their files, as the process may be about to end. */
    private void cancel() throws InterruptedException {
        closed = true;
        try {
            underWay.awaitAdvanceInterruptibly(underWay.arrive(), CLEAN_UP_SECONDS, TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            LOG.info("A cancelled step is slow to end, so vacuum may have to delete its files");
        }
    }

    /** On a rewriter's thread. */
    private void reply(Table table, Order.Reply reply) {
        try {
            if (!onTaskThread(() -> output.collect(new StreamRecord<>(reply)))
                    && reply.outcome() instanceof Outcome.Written written) {
                written.discard(table);
            }
        } finally {
            underWay.arriveAndDeregister();
        }
    }
}
