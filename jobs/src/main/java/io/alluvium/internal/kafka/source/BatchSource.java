package io.alluvium.internal.kafka.source;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.sink.SlotMemory;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.function.SerializableSupplier;

/**
 * Kafka as batches. Flink's own source emits single records and restores its positions from Flink state, whereas this
 * one stores nothing but a format version: any checkpoint or savepoint, at any parallelism, is as good as none.
 *
 * @param splits those known at submission, which are all that a bounded job reads
 */
public record BatchSource(
        Pipeline pipeline, int brokerCount, List<PartitionSplit> splits, SerializableSupplier<Discovery> discovery)
        implements Source<PolledBatch, PartitionSplit, BatchSource.State> {
    /** The enumerator's state. */
    public record State() {}

    @Override
    public Boundedness getBoundedness() {
        return pipeline.until() == null ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
    }

    @Override
    public SourceReader<PolledBatch, PartitionSplit> createReader(SourceReaderContext context) {
        return new BatchReader(
                pipeline,
                new ReaderMetrics(context.metricGroup(), pipeline.route()),
                SlotMemory.of(context.getConfiguration()).fetches(),
                brokerCount);
    }

    @Override
    public SplitEnumerator<PartitionSplit, State> createEnumerator(SplitEnumeratorContext<PartitionSplit> context) {
        return new PartitionEnumerator(this, context);
    }

    @Override
    public SplitEnumerator<PartitionSplit, State> restoreEnumerator(
            SplitEnumeratorContext<PartitionSplit> context, State state) {
        return createEnumerator(context);
    }

    @Override
    public SimpleVersionedSerializer<PartitionSplit> getSplitSerializer() {
        return new PartitionSplit.Serializer();
    }

    @Override
    public SimpleVersionedSerializer<State> getEnumeratorCheckpointSerializer() {
        return new StateSerializer();
    }

    private static final class StateSerializer implements SimpleVersionedSerializer<State> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(State state) {
            return new byte[0];
        }

        @Override
        public State deserialize(int version, byte[] serialized) {
            if (version > getVersion()) {
                throw Failures.forFlink(new AlluviumException("This savepoint was taken by a newer Alluvium. Upgrade,"
                        + " or start without it: the table holds the offsets."));
            }
            return new State();
        }
    }
}
