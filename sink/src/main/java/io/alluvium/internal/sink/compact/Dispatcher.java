package io.alluvium.internal.sink.compact;

import com.google.common.primitives.Ints;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.compaction.rewrite.StepRunner;
import io.alluvium.internal.table.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Sends each step to the rewriter with the fewest, and matches the replies. Any thread may call it. */
final class Dispatcher implements StepRunner {
    private static final Map<String, Dispatcher> BY_CHANNEL = new ConcurrentHashMap<>();
    private static final Outcome ENDED = new Outcome.Failed("The job has ended.", null);

    private final String channel;
    private final Consumer<Messages.Order> orders;
    private final int[] load;
    private final Map<Long, Pending> pending = new HashMap<>();
    private long nextId;
    private boolean closed;

    private record Pending(int rewriter, Consumer<Outcome> done) {}

    private Dispatcher(String channel, int rewriters, Consumer<Messages.Order> orders) {
        this.channel = channel;
        this.orders = orders;
        load = new int[rewriters];
    }

    static Dispatcher open(String channel, int rewriters, Consumer<Messages.Order> orders) {
        Dispatcher dispatcher = new Dispatcher(channel, rewriters, orders);
        BY_CHANNEL.put(channel, dispatcher);
        return dispatcher;
    }

    /** A reply to a planner that has closed is dropped, and vacuum takes its files. */
    static void deliver(String channel, Messages.Reply reply) {
        Dispatcher dispatcher = BY_CHANNEL.get(channel);
        if (dispatcher != null) {
            dispatcher.complete(reply.id(), reply.outcome());
        }
    }

    @Override
    public int capacity() {
        return load.length;
    }

    /** Rewriters cancel their steps when their own operator closes. */
    @Override
    public synchronized void start(Table table, Step step, BooleanSupplier cancelled, Consumer<Outcome> done) {
        if (closed) {
            done.accept(ENDED);
            return;
        }
        int rewriter = Ints.indexOf(load, Ints.min(load));
        long id = nextId++;
        load[rewriter]++;
        pending.put(id, new Pending(rewriter, done));
        orders.accept(new Messages.Order(id, rewriter, table.location(), step));
    }

    synchronized void close() {
        closed = true;
        BY_CHANNEL.remove(channel, this);
        List.copyOf(pending.keySet()).forEach(id -> complete(id, ENDED));
    }

    private synchronized void complete(long id, Outcome outcome) {
        Pending step = pending.remove(id);
        if (step != null) {
            load[step.rewriter]--;
            step.done.accept(outcome);
        }
    }
}
