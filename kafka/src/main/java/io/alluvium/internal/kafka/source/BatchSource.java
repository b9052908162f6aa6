package io.alluvium.internal.kafka.source;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.sink.SlotMemory;
import io.alluvium.internal.sink.offsets.Item;
import io.alluvium.internal.sink.offsets.Stint;
import io.alluvium.internal.storage.TableLocation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Kafka as batches. Flink's own source emits single records and restores its positions from Flink state, whereas this
 * one stores nothing but a format version: any checkpoint or savepoint, at any parallelism, is as good as none.
 *
 * @param rest how long a live reader whose partitions are silent lets pass between two polls
 * @param pipeline owns the offsets
 * @param tables gives the table that holds a topic's offsets
 * @param pausesTables whether one table's failure is passed on as a fault, rather than thrown
 * @param first the splits that were known at submission, and the faults
 * @param discovery null for a bounded source, which reads no others
 */
public record BatchSource(
        KafkaConnection kafka,
        int brokerCount,
        Duration rest,
        String pipeline,
        SerializableFunction<String, TableLocation> tables,
        boolean pausesTables,
        List<Item<PartitionSplit>> first,
        @Nullable SerializableFunction<MetricGroup, Discovery> discovery)
        implements Source<Item<PolledBatch>, PartitionSplit, BatchSource.State> {
    /** Finds the partitions to read while a job runs. */
    public interface Discovery extends AutoCloseable {
        /**
         * Returns partitions whose table has an offset for them, each any number of times, and news of tables. Blocks.
         *
         * @param stints gives a table's present one, or none while it is halted
         */
        List<Item<PartitionSplit>> discover(Function<TableLocation, Optional<Stint>> stints);

        @Override
        void close();
    }

    /** The enumerator's state. */
    public record State() {}

    @Override
    public Boundedness getBoundedness() {
        return discovery != null ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
    }

    @Override
    public SourceReader<Item<PolledBatch>, PartitionSplit> createReader(SourceReaderContext context) {
        return new BatchReader(
                this,
                KafkaCluster.ofRunningJob(kafka),
                new ReaderMetrics(context.metricGroup(), tables),
                SlotMemory.of(context.getConfiguration()).fetches());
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
                throw Failures.forFlink(
                        new AlluviumException(Problem.of("This savepoint was taken by a newer Alluvium.")
                                .remedy("Upgrade, or start without it: the table holds the offsets.")));
            }
            return new State();
        }
    }
}
