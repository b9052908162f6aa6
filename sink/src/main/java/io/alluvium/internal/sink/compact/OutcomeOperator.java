package io.alluvium.internal.sink.compact;

import io.alluvium.internal.sink.SlotOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Hands the rewriters' replies to the planner, whose slot it shares. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class OutcomeOperator extends SlotOperator<Order.Reply, Void> {
    private static final long serialVersionUID = 1;

    private final Assignment assignment;
    private transient Replies replies;

    OutcomeOperator(Assignment assignment) {
        this.assignment = assignment;
    }

    @Override
    public void open() throws Exception {
        replies = Replies.in(this, assignment);
    }

    @Override
    public void processElement(StreamRecord<Order.Reply> element) {
        replies.deliver(element.getValue());
    }
}
