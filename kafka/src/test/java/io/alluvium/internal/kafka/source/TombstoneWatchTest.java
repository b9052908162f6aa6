package io.alluvium.internal.kafka.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.collect.Iterables;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.kafka.testing.Reading;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A keyed table has read ten messages of twenty, and then log compaction removes one of the rest. */
class TombstoneWatchTest {
    private static final Duration RETENTION = Duration.ofHours(1);
    private static final Duration LONGER = RETENTION.plusMinutes(1);

    private final ManualClock clock = new ManualClock();
    private final MemoryCluster cluster = new MemoryCluster(clock);
    private final MemoryLog log = cluster.create("t", 1).addIds(20);
    private final TombstoneWatch watch = new TombstoneWatch("default", cluster);
    private final BatchConsumer consumer = BatchConsumer.fetching(1 << 20, cluster);
    private Reading reading;

    @BeforeEach
    void readTen(@TempDir Path folder) {
        cluster.compact("t", RETENTION);
        Table table = Table.open(TableLocation.of(folder), clock);
        Alter.define(
                table,
                new TableDefinition(Tables.IDS, Partitioning.parse(""), new PrimaryKey(List.of("id"), null), Map.of()));
        try (KeyedMerger merger = new KeyedMerger()) {
            KeyedTables.upsert(table, merger, Tables.ids(0, 10));
        }
        reading = new Reading(table, "default", cluster);
        reading.begin("t");
        reading.readTo(log, 10);
        log.clean(15);
    }

    @Test
    void aHoleThatIsOlderThanTheRetentionStopsTheJobUntilTheTableIsEmptied() {
        clock.advance(LONGER);

        AlluviumException stop = catchThrowableOfType(AlluviumException.class, this::read);
        assertThat(stop).hasMessageContainingAll("removed offset 15 of partition 0", "delete.retention.ms of 3600000");

        reading.follow(stop.problem(), 0);
        clock.advance(LONGER);
        assertThat(Tables.readIds(reading.table())).isEmpty();
        assertThat(read()).isEqualTo(19);
    }

    @Test
    void aHoleAmongYoungMessagesIsNoLostTombstone() {
        clock.advance(LONGER);
        reading.readTo(log.addIds(10), 20);
        log.clean(25);

        assertThat(read()).isEqualTo(9);
    }

    @Test
    void aJobThatWasAtTheEndLatelyHasMissedNothingHoweverOldTheMessagesClaimToBe() {
        clock.advance(LONGER);
        reading.readTo(log, 20);
        log.addIds(3).clean(20);

        assertThat(read()).isEqualTo(2);
    }

    @Test
    void aRunningReaderThatWasAtTheEndLatelyNeedsNoCommitToShowIt() {
        assertThat(read()).isEqualTo(9);
        clock.advance(RETENTION.minusMinutes(1));
        log.addMarker();
        poll();
        clock.advance(RETENTION.minusMinutes(1));
        log.addIds(3).clean(21);

        assertThat(poll()).isEqualTo(2);
    }

    @Test
    void aTableThatWasEmptyHasNoKeyToBeLeftWith() {
        Tables.remove(reading.table(), List.copyOf(reading.table().snapshot().files()));
        clock.advance(LONGER);

        assertThat(read()).isEqualTo(9);
    }

    @Test
    void aFirstReadThatOutlastsTheRetentionIsStopped() {
        reading.reset(null, "earliest").commit(true);
        begin();
        clock.advance(LONGER);

        assertThatThrownBy(this::poll).hasMessageContaining("removed offset 15");
    }

    @Test
    void markersAreNoHoles() {
        reading.readTo(log.addMarker().addIds(1), 20);
        clock.advance(LONGER);

        assertThat(read()).isEqualTo(1);
    }

    @Test
    void aTableWithoutAKeyIsNotWatched(@TempDir Path other) {
        reading = new Reading(Table.open(Tables.create(other, Tables.IDS).location(), clock), "default", cluster);
        Tables.append(reading.table(), Tables.ids(0, 10));
        reading.readTo(log, 10);
        clock.advance(LONGER);
        int requests = cluster.requests();

        assertThat(read()).isEqualTo(9);
        assertThat(cluster.requests()).isEqualTo(requests);
    }

    private int read() {
        begin();
        return poll();
    }

    private void begin() {
        long from = reading.next("t").get(0);
        watch.begin(
                new PartitionSplit(log.partition(), BatchConsumer.NO_STOP),
                reading.table().snapshot(),
                from);
        consumer.read(log.partition(), from, BatchConsumer.NO_STOP);
    }

    /** Returns how many messages have passed. */
    private int poll() {
        PolledBatch batch = Iterables.getOnlyElement(consumer.pollOrFail());
        watch.check(batch);
        return batch.records().size();
    }
}
