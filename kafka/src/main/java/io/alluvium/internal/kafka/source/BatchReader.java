package io.alluvium.internal.kafka.source;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.Position;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.Obstacles;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.kafka.offsets.RouteOffsets;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.sink.offsets.Fault;
import io.alluvium.internal.sink.offsets.Item;
import io.alluvium.internal.sink.offsets.Stint;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Polls on the task's own thread, so a batch is decoded by the core that has just decompressed it. A poll waits only
 * briefly, since a barrier cannot pass meanwhile.
 */
final class BatchReader implements SourceReader<Item<PolledBatch>, PartitionSplit> {
    private static final Duration POLL_WAIT = Duration.ofMillis(50);

    /** A bounded run's messages exist, so it would otherwise wait for ever, and unheard, on a broker that is gone. */
    private static final long MOST_EMPTY_POLLS = Duration.ofSeconds(30).dividedBy(POLL_WAIT);

    /** A pause in a stream that is shorter than so many polls delays nothing. */
    private static final int EMPTY_POLLS_BEFORE_REST = 4;

    private final BatchSource source;
    private final Cluster cluster;
    private final ReaderMetrics metrics;
    private final long fetchBytes;
    private final TombstoneWatch tombstones;
    private final Rereading rereading;
    private final Map<TableLocation, Table> tables = new HashMap<>();
    private final Map<TopicPartition, Stint> stints = new HashMap<>();

    /** What the enumerator has asked for, in its order. */
    private final List<Runnable> orders = new ArrayList<>();

    /** What is to be emitted. That runs the chained operators, whose failures are not this reader's to explain. */
    private final List<Item<PolledBatch>> outbox = new ArrayList<>();

    private CompletableFuture<Void> available = new CompletableFuture<>();
    private @Nullable BatchConsumer consumer;
    private boolean noMoreSplits;
    private long emptyPolls;
    private long waitsLeft;

    /** @param cluster is closed with the reader */
    BatchReader(BatchSource source, Cluster cluster, ReaderMetrics metrics, long fetchBytes) {
        this.source = source;
        this.cluster = cluster;
        this.metrics = metrics;
        this.fetchBytes = fetchBytes;
        tombstones = new TombstoneWatch(source.pipeline(), cluster);
        rereading = new Rereading(() -> BatchConsumer.within(fetchBytes / 4, source.brokerCount(), cluster));
    }

    @Override
    public void start() {}

    @Override
    public InputStatus pollNext(ReaderOutput<Item<PolledBatch>> output) {
        boolean polled;
        try {
            orders.forEach(Runnable::run);
            orders.clear();
            polled = consumer != null && !consumer.isDone();
            if (polled && waitsLeft > 0 && !rereading.isBusy()) {
                waitsLeft--;
                LockSupport.parkNanos(POLL_WAIT.toNanos());
            } else if (polled) {
                poll(requireNonNull(consumer));
            }
            if (rereading.isBusy()) {
                outbox.addAll(rereading.poll());
            }
            outbox.forEach(output::collect);
            outbox.clear();
        } catch (RuntimeException e) {
            throw Failures.forFlink(e);
        }
        if (polled) {
            return InputStatus.MORE_AVAILABLE;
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
        splits.forEach(split -> orders.add(() -> begin(split)));
        available.complete(null);
    }

    /** The operators downstream hear of it too, the committer among them. */
    @Override
    public void handleSourceEvents(SourceEvent event) {
        Item<PolledBatch> signal = ((Item<?>) event).signal();
        orders.add(() -> {
            if (signal.fault() != null) {
                halt(signal.stint());
            }
            outbox.add(signal);
            if (signal.fault() == null && signal.stint().ledger() != null) {
                beginRoute(signal);
            }
        });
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
        rereading.close();
        if (consumer != null) {
            consumer.close();
        }
    }

    /** Emits an empty batch, by which the operators downstream learn of a table that gets no messages. */
    private void begin(PartitionSplit split) {
        TopicPartition partition = split.partition();
        emptyPolls = 0;
        waitsLeft = 0;
        if (consumer == null) {
            consumer = BatchConsumer.within(fetchBytes, source.brokerCount(), cluster);
            metrics.connected(consumer);
        }
        Stint stint = new Stint(source.tables().apply(partition.topic()), split.stint());
        stints.put(partition, stint);
        try {
            Offsets offsets = offsets(partition);
            Position position = offsets.position(partition).orElseThrow(() -> explainMissing(offsets, partition));
            long from = position.offset();
            tombstones.begin(split, offsets.progress().snapshot(), from);
            consumer.read(partition, position, split.stop());
            long backlog = split.stop() == BatchConsumer.NO_STOP ? 0 : Math.max(0, split.stop() - from);
            PolledBatch empty = new PolledBatch(partition, from, from, position.leaderEpoch(), backlog, List.of());
            metrics.read(List.of(empty), 0);
            rereading.passed(empty);
            outbox.add(Item.of(stint, partition.topic(), empty));
        } catch (RuntimeException e) {
            fail(partition, e, false);
        }
    }

    private void beginRoute(Item<?> signal) {
        Stint route = signal.stint();
        try {
            Table table = Table.open(route.table());
            Offsets own =
                    table.exists() ? RouteOffsets.standing(new Offsets(table.snapshot(), source.pipeline())) : null;
            for (TopicPartition partition : partitionsIn(requireNonNull(route.ledger()))) {
                Position from = Optional.ofNullable(own)
                        .flatMap(offsets -> offsets.position(partition))
                        .or(() -> offsets(partition).position(partition))
                        .orElseThrow();
                rereading.begin(route, partition, from.offset());
            }
        } catch (RuntimeException e) {
            outbox.add(Item.failed(route, signal.topic(), Fault.of(e, signal.topic(), route.table(), true)));
        }
    }

    private void poll(BatchConsumer reading) {
        List<PolledBatch> batches;
        try {
            batches = reading.poll(rereading.isBusy() ? Duration.ZERO : POLL_WAIT);
        } catch (OffsetOutOfRangeException e) {
            e.offsetOutOfRangePartitions()
                    .forEach((partition, offset) -> fail(partition, explainOutOfRange(e, partition, offset), false));
            return;
        } catch (AlluviumException e) {
            Set<String> denied = e.getCause() instanceof TopicAuthorizationException refusal
                    ? refusal.unauthorizedTopics()
                    : Set.of();
            if (denied.isEmpty()) {
                throw e;
            }
            partitionsOf(denied::contains).forEach(partition -> fail(partition, e, false));
            return;
        }
        metrics.read(batches, reading.polledBytes());
        batches.forEach(this::emit);
        emptyPolls = batches.isEmpty() ? emptyPolls + 1 : 0;
        if (source.discovery() == null && emptyPolls > MOST_EMPTY_POLLS) {
            explainSilence();
        }
        waitsLeft = source.discovery() == null || emptyPolls < EMPTY_POLLS_BEFORE_REST
                ? 0
                : source.rest().toNanos() / POLL_WAIT.toNanos();
    }

    private void emit(PolledBatch batch) {
        Stint stint = stints.get(batch.partition());
        if (stint == null) {
            return;
        }
        try {
            tombstones.check(batch);
            rereading.passed(batch);
            outbox.add(Item.of(stint, batch.partition().topic(), batch));
        } catch (RuntimeException e) {
            fail(batch.partition(), e, true);
        }
    }

    /** @param ahead whether the cause lies in the partition's next messages */
    private void fail(TopicPartition partition, RuntimeException failure, boolean ahead) {
        Stint stint = stints.get(partition);
        if (stint != null) {
            Fault fault = Fault.of(failure, partition.topic(), stint.table(), source.pausesTables());
            halt(stint);
            outbox.add(Item.failed(stint, partition.topic(), ahead ? fault.ahead(Offsets.inputOf(partition)) : fault));
        }
    }

    private void halt(Stint ended) {
        rereading.end(ended);
        for (TopicPartition partition : partitionsIn(ended)) {
            stints.remove(partition);
            requireNonNull(consumer).drop(partition);
            tombstones.end(partition, ended.table());
            metrics.dropped(partition, !consumer.isDone());
        }
    }

    private List<TopicPartition> partitionsIn(Stint stint) {
        return List.copyOf(Maps.filterValues(stints, stint::equals).keySet());
    }

    private List<TopicPartition> partitionsOf(Predicate<String> topics) {
        return stints.keySet().stream()
                .filter(partition -> topics.test(partition.topic()))
                .toList();
    }

    /** A topic that is deleted just gives no more messages. */
    private void explainSilence() {
        Set<String> present = cluster.topicNames();
        List<TopicPartition> gone = partitionsOf(topic -> !present.contains(topic));
        if (gone.isEmpty()) {
            throw cluster.connection().explain(new TimeoutException("No message arrived"));
        }
        emptyPolls = 0;
        gone.forEach(
                partition -> fail(partition, new AlluviumException(Topic.gone(partition.topic(), cluster)), false));
    }

    private AlluviumException explainMissing(Offsets offsets, TopicPartition partition) {
        obstacles(offsets, partition).check();
        return new AlluviumException(Problem.of(
                        "The offset of %s is gone from %s, which was restored or replaced while the job ran.",
                        partition, source.tables().apply(partition.topic()))
                .remedy("Start the job again."));
    }

    private RuntimeException explainOutOfRange(
            OffsetOutOfRangeException failure, TopicPartition partition, long offset) {
        try {
            Offsets offsets = offsets(partition);
            Obstacles obstacles = obstacles(offsets, partition);
            obstacles.check();
            if (failure instanceof LogTruncationException
                    && Long.valueOf(offset).equals(offsets.all().get(partition))) {
                return new AlluviumException(obstacles.divergence(partition));
            }
        } catch (RuntimeException obstacle) {
            return obstacle;
        }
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
