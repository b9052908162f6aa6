package io.alluvium.internal.sink.compact;

import com.google.common.primitives.Ints;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.compaction.rewrite.StepRunner;
import io.alluvium.internal.table.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Sends each step to the rewriter with the fewest, and matches the replies. Where no stream leads to a rewriter, the
 * step is carried out in the planner's own slot. Any thread may call it.
 */
final class Dispatcher implements StepRunner {
    private static final Outcome ENDED = new Outcome.Failed("The job has ended.", null);

    private final StepRunner ownSlot;
    private final Consumer<Order> orders;
    private final int[] load;
    private final Map<Long, Pending> pending = new HashMap<>();
    private final CompletableFuture<Void> answered = new CompletableFuture<>();
    private long nextId;
    private boolean sending;

    private record Pending(int rewriter, Consumer<Outcome> done) {}

    Dispatcher(int rewriters, Consumer<Order> orders, StepRunner ownSlot) {
        this.ownSlot = ownSlot;
        this.orders = orders;
        load = new int[rewriters];
        sending = rewriters > 0;
    }

    @Override
    public synchronized int capacity() {
        return sending ? load.length : ownSlot.capacity();
    }

    /** Rewriters cancel their steps when their own operator closes. */
    @Override
    public synchronized void start(Table table, Step step, BooleanSupplier cancelled, Consumer<Outcome> done) {
        if (!sending) {
            ownSlot.start(table, step, cancelled, done);
            return;
        }
        int rewriter = Ints.indexOf(load, Ints.min(load));
        long id = nextId++;
        load[rewriter]++;
        pending.put(id, new Pending(rewriter, done));
        orders.accept(new Order(id, rewriter, table.location(), step));
    }

    synchronized void accept(Order.Reply reply) {
        Pending step = pending.remove(reply.id());
        if (step != null) {
            load[step.rewriter]--;
            step.done.accept(reply.outcome());
        }
        noteIfAnswered();
    }

    /** The result completes once every order that was sent has its reply. */
    synchronized CompletableFuture<Void> stopSending() {
        sending = false;
        noteIfAnswered();
        return answered;
    }

    /** Fails the steps that have no reply. */
    synchronized void close() {
        sending = false;
        List.copyOf(pending.keySet()).forEach(id -> accept(new Order.Reply(id, ENDED)));
    }

    private void noteIfAnswered() {
        if (!sending && pending.isEmpty()) {
            answered.complete(null);
        }
    }
}
