package io.alluvium.internal.kafka.source;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.Position;
import io.alluvium.internal.kafka.offsets.Obstacles;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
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

    private final BatchSource source;
    private final Cluster cluster;
    private final ReaderMetrics metrics;
    private final long fetchBytes;
    private final TombstoneWatch tombstones;
    private final Map<TableLocation, Table> tables = new HashMap<>();
    private final List<PartitionSplit> received = new ArrayList<>();
    private CompletableFuture<Void> available = new CompletableFuture<>();
    private @Nullable BatchConsumer consumer;
    private boolean noMoreSplits;
    private long emptyPolls;

    /** @param cluster is closed with the reader */
    BatchReader(BatchSource source, Cluster cluster, ReaderMetrics metrics, long fetchBytes) {
        this.source = source;
        this.cluster = cluster;
        this.metrics = metrics;
        this.fetchBytes = fetchBytes;
        tombstones = new TombstoneWatch(source.pipeline(), cluster);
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
        cluster.close();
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
            consumer = BatchConsumer.within(fetchBytes, source.brokerCount(), cluster);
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
            if (source.discovery() == null && emptyPolls > MAX_SILENCE.dividedBy(POLL_WAIT)) {
                throw cluster.connection().explain(new TimeoutException("No message arrived"));
            }
            return batches;
        } catch (OffsetOutOfRangeException e) {
            throw explainOutOfRange(e);
        }
    }

    private AlluviumException explainMissing(Offsets offsets, TopicPartition partition) {
        obstacles(offsets, partition).check();
        return new AlluviumException(Problem.of(
                        "The offset of %s is gone from %s, which was restored or replaced while the job ran.",
                        partition, source.tables().apply(partition.topic()))
                .remedy("Start the job again."));
    }

    private RuntimeException explainOutOfRange(OffsetOutOfRangeException failure) {
        failure.offsetOutOfRangePartitions().forEach((partition, offset) -> {
            Offsets offsets = offsets(partition);
            Obstacles obstacles = obstacles(offsets, partition);
            obstacles.check();
            if (failure instanceof LogTruncationException
                    && offset.equals(offsets.all().get(partition))) {
                throw new AlluviumException(obstacles.divergence(partition));
            }
        });
        // The table's offsets are sound: what is at fault was not committed, or another writer has moved them.
        return cluster.connection().explain(failure);
    }

    private Obstacles obstacles(Offsets offsets, TopicPartition partition) {
        return new Obstacles(offsets, cluster.topic(partition.topic()), cluster);
    }

    private Offsets offsets(TopicPartition partition) {
        Table table = tables.computeIfAbsent(source.tables().apply(partition.topic()), Table::open);
        return new Offsets(table.snapshot(), source.pipeline());
    }
}
