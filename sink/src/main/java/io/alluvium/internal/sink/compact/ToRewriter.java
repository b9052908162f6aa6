package io.alluvium.internal.sink.compact;

import org.apache.flink.runtime.io.network.api.writer.SubtaskStateMapper;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Sends an order to the rewriter that it names. Flink's {@code partitionCustom} would rule out unaligned checkpoints. */
final class ToRewriter extends StreamPartitioner<Order> {
    private static final long serialVersionUID = 1;

    @Override
    public int selectChannel(SerializationDelegate<StreamRecord<Order>> order) {
        return order.getInstance().getValue().rewriter() % numberOfChannels;
    }

    @Override
    public StreamPartitioner<Order> copy() {
        return this;
    }

    @Override
    public SubtaskStateMapper getDownstreamSubtaskStateMapper() {
        return SubtaskStateMapper.ROUND_ROBIN;
    }

    @Override
    public boolean isPointwise() {
        return false;
    }
}
