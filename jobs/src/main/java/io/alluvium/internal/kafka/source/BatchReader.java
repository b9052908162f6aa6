package io.alluvium.internal.kafka.source;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.Position;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.Obstacles;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.progress.Progress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Polls on the task's own thread, so a batch is decoded by the core that has just decompressed it. A poll waits only
 * briefly, since a barrier cannot pass meanwhile.
 */
final class BatchReader implements SourceReader<PolledBatch, PartitionSplit> {
    private static final Duration POLL_WAIT = Duration.ofMillis(50);

    /** A bounded run's messages exist, so it would otherwise wait for ever, and unheard, on a broker that is gone. */
    private static final Duration MAX_SILENCE = Duration.ofSeconds(30);

    private final Pipeline pipeline;
    private final ReaderMetrics metrics;
    private final long fetchBytes;
    private final int brokerCount;
    private final TombstoneWatch tombstones;
    private final Map<TableLocation, Table> tables = new HashMap<>();
    private final List<PartitionSplit> received = new ArrayList<>();
    private CompletableFuture<Void> available = new CompletableFuture<>();
    private @Nullable BatchConsumer consumer;
    private boolean noMoreSplits;
    private long emptyPolls;

    BatchReader(Pipeline pipeline, ReaderMetrics metrics, long fetchBytes, int brokerCount) {
        this.fetchBytes = fetchBytes;
        this.brokerCount = brokerCount;
        this.metrics = metrics;
        this.pipeline = pipeline;
        tombstones = new TombstoneWatch(pipeline);
    }

    @Override
    public void start() {}

    @Override
    public InputStatus pollNext(ReaderOutput<PolledBatch> output) {
        try {
            received.forEach(split -> output.collect(begin(split)));
            received.clear();
            if (consumer != null && !consumer.isDone()) {
                poll(consumer).forEach(output::collect);
                return InputStatus.MORE_AVAILABLE;
            }
        } catch (RuntimeException e) {
            throw Failures.forFlink(e);
        }
        if (noMoreSplits) {
            return InputStatus.END_OF_INPUT;
        }
        available = available.isDone() ? new CompletableFuture<>() : available;
        return InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return available;
    }

    @Override
    public void addSplits(List<PartitionSplit> splits) {
        received.addAll(splits);
        available.complete(null);
    }

    @Override
    public void notifyNoMoreSplits() {
        noMoreSplits = true;
        available.complete(null);
    }

    @Override
    public List<PartitionSplit> snapshotState(long checkpointId) {
        return List.of();
    }

    @Override
    public void close() {
        tombstones.close();
        if (consumer != null) {
            consumer.close();
        }
    }

    /** Returns an empty batch, by which the operators downstream learn of a table that gets no messages. */
    private PolledBatch begin(PartitionSplit split) {
        TopicPartition partition = split.partition();
        Offsets offsets = offsets(partition);
        Position position = offsets.position(partition).orElseThrow(() -> explainMissing(offsets, partition));
        long from = position.offset();
        tombstones.begin(split, offsets.progress().snapshot(), from);
        if (consumer == null) {
            consumer = new BatchConsumer(pipeline.kafka().withFetchBudget(fetchBytes, brokerCount), fetchBytes / 2);
            metrics.connected(consumer);
        }
        consumer.read(partition, position, split.stop());
        long backlog = split.stop() == BatchConsumer.NO_STOP ? 0 : Math.max(0, split.stop() - from);
        PolledBatch empty = new PolledBatch(partition, from, from, position.leaderEpoch(), backlog, List.of());
        metrics.read(List.of(empty), 0);
        return empty;
    }

    private List<PolledBatch> poll(BatchConsumer reading) {
        try {
            List<PolledBatch> batches = reading.poll(POLL_WAIT);
            batches.forEach(tombstones::check);
            metrics.read(batches, reading.polledBytes());
            emptyPolls = batches.isEmpty() ? emptyPolls + 1 : 0;
            if (pipeline.until() != null && emptyPolls > MAX_SILENCE.dividedBy(POLL_WAIT)) {
                throw pipeline.kafka().explain(new TimeoutException("No message arrived"));
            }
            return batches;
        } catch (OffsetOutOfRangeException e) {
            throw explainOutOfRange(e);
        }
    }

    private AlluviumException explainMissing(Offsets offsets, TopicPartition partition) {
        try (KafkaCluster cluster = KafkaCluster.ofRunningJob(pipeline.kafka())) {
            offsets.check(cluster.topic(partition.topic()), cluster);
        }
        return new AlluviumException("The offset of " + partition + " is gone from "
                + pipeline.route().tableOf(partition.topic())
                + ", which was restored or replaced while the job ran. Start the job again.");
    }

    private RuntimeException explainOutOfRange(OffsetOutOfRangeException failure) {
        try (KafkaCluster cluster = KafkaCluster.ofRunningJob(pipeline.kafka())) {
            failure.offsetOutOfRangePartitions().forEach((partition, offset) -> {
                Offsets offsets = offsets(partition);
                Topic topic = cluster.topic(partition.topic());
                offsets.check(topic, cluster);
                if (failure instanceof LogTruncationException
                        && offset.equals(offsets.all().get(partition))) {
                    throw new AlluviumException(new Obstacles(offsets, topic, cluster).divergence(partition));
                }
            });
        }
        // The table's offsets are sound: what is at fault was not committed, or another writer has moved them.
        return pipeline.kafka().explain(failure);
    }

    private Offsets offsets(TopicPartition partition) {
        Table table = tables.computeIfAbsent(pipeline.route().tableOf(partition.topic()), Table::open);
        return new Offsets(new Progress(table.snapshot(), pipeline.name()));
    }
}
