package io.alluvium.internal.sink.compact;

import io.alluvium.internal.sink.SlotOperator;
import java.util.function.Consumer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Hands the rewriters' replies to the planner, whose slot it shares. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class OutcomeOperator extends SlotOperator<Order.Reply, Void> {
    private static final long serialVersionUID = 1;

    private final Assignment assignment;
    private transient Line line;

    OutcomeOperator(Assignment assignment) {
        this.assignment = assignment;
    }

    @Override
    public void open() throws Exception {
        line = Line.in(this, assignment);
    }

    @Override
    public void processElement(StreamRecord<Order.Reply> element) {
        line.planner.accept(element.getValue());
    }

    /** The slot's resource through which the two meet. Either may open first. */
    static final class Line implements AutoCloseable {
        /** A reply to a planner that has closed is dropped, and vacuum takes its files. */
        volatile Consumer<Order.Reply> planner = reply -> {};

        static Line in(SlotOperator<?, ?> operator, Assignment assignment) throws Exception {
            return operator.share(assignment.uid("outcomes"), Line::new);
        }

        @Override
        public void close() {}
    }
}
