package io.alluvium.internal.kafka.source;

import com.google.common.base.Suppliers;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.Cluster;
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
final class TombstoneWatch {
    /** However short the retention, reading a partition from its start has to be able to end. */
    private static final Duration FIRST_READ = Duration.ofMinutes(10);

    private final String pipeline;
    private final Cluster cluster;
    private final Map<TopicPartition, Watched> watched = new HashMap<>();
    private final Map<TableLocation, Supplier<Boolean>> emptyAtFirst = new HashMap<>();
    private final Map<String, Supplier<Optional<Duration>>> retentions = new HashMap<>();

    private static final class Watched {
        final Table table;
        final long version;
        final long from;
        final Supplier<Boolean> tableWasEmpty;
        final long begun;
        final boolean toTheEnd;
        long safeSince;
        boolean fromTheStart;

        @Nullable
        ReadingHistory history;

        Watched(TableSnapshot snapshot, Supplier<Boolean> tableWasEmpty, long from, boolean toTheEnd) {
            table = snapshot.table();
            version = snapshot.version();
            begun = table.clock().millis();
            this.tableWasEmpty = tableWasEmpty;
            this.from = from;
            this.toTheEnd = toTheEnd;
        }
    }

    TombstoneWatch(String pipeline, Cluster cluster) {
        this.pipeline = pipeline;
        this.cluster = cluster;
    }

    void begin(PartitionSplit split, TableSnapshot snapshot, long from) {
        if (!snapshot.primaryKey().isEmpty()) {
            Supplier<Boolean> empty = emptyAtFirst.computeIfAbsent(
                    snapshot.table().location(), table -> wasEmpty(table, snapshot.version()));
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
            partition.safeSince = partition.table.clock().millis();
        }
    }

    private void checkHoles(PolledBatch batch, Watched partition, Duration retention) {
        long horizon = partition.table.clock().millis() - retention.toMillis();
        if (partition.safeSince > horizon || isExcusedByHistory(batch.partition(), partition, horizon)) {
            return;
        }
        cluster.firstHole(batch.partition(), batch.from(), batch.to()).ifPresent(hole -> {
            if (hole.notBefore() <= horizon) {
                Offsets offsets = new Offsets(partition.table.snapshot(), pipeline);
                throw new AlluviumException(
                        new Obstacles(offsets, cluster.topic(batch.partition().topic()), cluster)
                                .cleanedTombstone(batch.partition(), hole.offset(), retention));
            }
            partition.safeSince = hole.notBefore();
        });
    }

    private boolean isExcusedByHistory(TopicPartition name, Watched partition, long horizon) {
        if (partition.history == null) {
            partition.history =
                    ReadingHistory.of(new Progress(partition.table.snapshot(), pipeline), name, partition.version);
            partition.fromTheStart = !partition.history.hasRead()
                    && cluster.earliest(List.of(name)).containsValue(partition.from);
        }
        boolean begunLately =
                partition.begun > Math.min(horizon, partition.table.clock().millis() - FIRST_READ.toMillis());
        return partition.history.caughtUp() > horizon
                || (begunLately && (partition.fromTheStart || partition.tableWasEmpty.get()));
    }

    /** A reader holds no list of files, so it reads one only if nothing else will do, and lets go of it. */
    private static Supplier<Boolean> wasEmpty(TableLocation location, long version) {
        return Suppliers.memoize(() -> {
            Table table = Table.open(location);
            return table.oldestVersionFrom(version) == version
                    && table.snapshot(version).liveRows() == 0;
        });
    }

    private Optional<Duration> retention(String topic) {
        return retentions
                .computeIfAbsent(
                        topic,
                        name -> Suppliers.memoizeWithExpiration(
                                () -> cluster.tombstoneRetention(name), Duration.ofMinutes(1)))
                .get();
    }
}
