package io.alluvium.internal.sink.compact;

import io.alluvium.internal.sink.SlotOperator;
import java.util.function.Consumer;

/** The way back from the {@link OutcomeOperator} to the planner, which share a slot. Either may open first. */
final class Replies implements AutoCloseable {
    /** A reply to a planner that has closed is dropped, and vacuum takes its files. */
    private volatile Consumer<Order.Reply> planner = reply -> {};

    static Replies in(SlotOperator<?, ?> operator, Assignment assignment) throws Exception {
        return operator.share(assignment.uid("outcomes"), Replies::new);
    }

    void passTo(Consumer<Order.Reply> receiver) {
        planner = receiver;
    }

    void deliver(Order.Reply reply) {
        planner.accept(reply);
    }

    @Override
    public void close() {}
}
