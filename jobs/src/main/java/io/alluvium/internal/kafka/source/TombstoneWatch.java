package io.alluvium.internal.kafka.source;

import com.google.common.base.Suppliers;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.LogHoles;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.offsets.Obstacles;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Stops the reading of a compacted topic into a keyed table where a tombstone may have been cleaned unread, which
 * would leave its key in the table for ever.
 *
 * <p>Kafka keeps a tombstone for {@code delete.retention.ms} after it has removed the messages that it deletes. So none
 * is missed within that time of the reader's last being at the log's end, or of its first message, or of the
 * tombstone's own time. Past all of these, any offset that compaction has removed may have been one.
 */
final class TombstoneWatch implements AutoCloseable {
    /** However short the retention, reading a partition from its start has to be able to end. */
    private static final Duration FIRST_READ = Duration.ofMinutes(10);

    private final Pipeline pipeline;
    private final Map<TopicPartition, Watched> watched = new HashMap<>();
    private final Map<TableLocation, Boolean> emptyAtFirst = new HashMap<>();
    private final Map<String, Supplier<Optional<Duration>>> retentions = new HashMap<>();
    private @Nullable KafkaCluster cluster;
    private @Nullable LogHoles holes;

    private static final class Watched {
        final Table table;
        final long version;
        final long from;
        final boolean tableWasEmpty;
        final long begun = System.currentTimeMillis();
        final boolean toTheEnd;
        long safeSince;
        boolean firstRead;

        @Nullable
        ReadingHistory history;

        Watched(TableSnapshot snapshot, boolean tableWasEmpty, long from, boolean toTheEnd) {
            table = snapshot.table();
            version = snapshot.version();
            this.tableWasEmpty = tableWasEmpty;
            this.from = from;
            this.toTheEnd = toTheEnd;
        }
    }

    TombstoneWatch(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    void begin(PartitionSplit split, TableSnapshot snapshot, long from) {
        if (!snapshot.primaryKey().isEmpty()) {
            boolean empty =
                    emptyAtFirst.computeIfAbsent(snapshot.table().location(), table -> snapshot.liveRows() == 0);
            watched.put(split.partition(), new Watched(snapshot, empty, from, split.stop() == BatchConsumer.NO_STOP));
        }
    }

    void check(PolledBatch batch) {
        Watched partition = watched.get(batch.partition());
        if (partition == null) {
            return;
        }
        if (batch.records().size() < batch.to() - batch.from()) {
            retention(batch.partition().topic()).ifPresent(retention -> checkHoles(batch, partition, retention));
        }
        if (partition.toTheEnd && batch.backlog() == 0) {
            partition.safeSince = System.currentTimeMillis();
        }
    }

    @Override
    public void close() {
        if (holes != null) {
            holes.close();
        }
        if (cluster != null) {
            cluster.close();
        }
    }

    private void checkHoles(PolledBatch batch, Watched partition, Duration retention) {
        long horizon = System.currentTimeMillis() - retention.toMillis();
        if (partition.safeSince > horizon || isExcusedByHistory(batch.partition(), partition, horizon)) {
            return;
        }
        holes = holes == null ? new LogHoles(cluster()) : holes;
        holes.first(batch.partition(), batch.from(), batch.to()).ifPresent(hole -> {
            if (hole.notBefore() <= horizon) {
                Offsets offsets = new Offsets(new Progress(partition.table.snapshot(), pipeline.name()));
                throw new AlluviumException(
                        new Obstacles(offsets, cluster().topic(batch.partition().topic()), cluster())
                                .cleanedTombstone(batch.partition(), hole.offset(), retention));
            }
            partition.safeSince = hole.notBefore();
        });
    }

    private boolean isExcusedByHistory(TopicPartition name, Watched partition, long horizon) {
        if (partition.history == null) {
            partition.history = ReadingHistory.of(
                    new Progress(partition.table.snapshot(), pipeline.name()), name, partition.version);
            partition.firstRead = partition.tableWasEmpty
                    || (!partition.history.hasRead()
                            && cluster().earliest(List.of(name)).containsValue(partition.from));
        }
        return partition.history.caughtUp() > horizon
                || (partition.firstRead
                        && partition.begun > Math.min(horizon, System.currentTimeMillis() - FIRST_READ.toMillis()));
    }

    private Optional<Duration> retention(String topic) {
        return retentions
                .computeIfAbsent(
                        topic,
                        name -> Suppliers.memoizeWithExpiration(
                                () -> cluster().tombstoneRetention(name), Duration.ofMinutes(1)))
                .get();
    }

    private KafkaCluster cluster() {
        cluster = cluster == null ? KafkaCluster.ofRunningJob(pipeline.kafka()) : cluster;
        return cluster;
    }
}
