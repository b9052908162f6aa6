package io.alluvium.internal.sink.compact;

import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Hands the rewriters' replies to the planner, whose JVM it shares. */
final class OutcomeOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<Messages.Reply, Void> {
    private static final long serialVersionUID = 1;

    private final String channel;

    OutcomeOperator(String channel) {
        this.channel = channel;
    }

    @Override
    public void processElement(StreamRecord<Messages.Reply> element) {
        Dispatcher.deliver(channel, element.getValue());
    }
}
