package io.alluvium.internal.sink.offsets;

import io.alluvium.internal.sink.CommitNotice;
import io.alluvium.internal.sink.TransientType;
import io.alluvium.internal.sink.write.RowBatch;
import java.io.Serializable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches from a source that can read again, and commits them exactly once.
 *
 * @param pipeline owns the positions
 * @param epoch the same for every restart of one submission
 * @param memory the bytes that all writers' buffers share, or null for a share of each one's heap
 */
public record TableSink(
        String pipeline, long epoch, @Nullable Long memory, SerializableSupplier<CommitHooks> hooks)
        implements Serializable {
    public DataStream<CommitNotice> attach(DataStream<RowBatch> batches) {
        return batches.transform("write", TransientType.of(WriteResult.class), new WriteOperator(this))
                .uid("alluvium-write")
                .global()
                .transform("commit", TransientType.of(CommitNotice.class), new CommitOperator(this))
                .uid("alluvium-commit")
                .forceNonParallel();
    }
}
