package io.alluvium.internal.jobs.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.jobs.status.TableStatus.State;
import io.alluvium.internal.kafka.offsets.Lag;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.kafka.testing.Reading;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.commit.Turn;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableStatusTest {
    private static final Duration LIMIT = Duration.ofMinutes(5);

    private final ManualClock clock = new ManualClock();
    private final MemoryCluster cluster = new MemoryCluster(clock);
    private final MemoryLog log = cluster.create("t", 1);
    private Path folder;
    private Reading reading;

    @BeforeEach
    void begin(@TempDir Path temporary) {
        folder = temporary;
        Table table = Table.open(TableLocation.of(folder), clock);
        Alter.define(table, TableDefinition.of(Tables.IDS));
        reading = new Reading(table, "default", cluster);
        reading.begin("t");
    }

    @Test
    void aQuietTopicIsCaughtUpHoweverOldTheLastCommitAndWithoutKafkaNothingIsKnown() {
        clock.advance(Duration.ofDays(9));

        assertThat(status().state()).isEqualTo(State.CAUGHT_UP);
        assertThat(TableStatus.of(reading.table().snapshot(), null, LIMIT).state())
                .isEqualTo(State.UNKNOWN);
    }

    @Test
    void aMessageIsOnTimeUpToTheLimit() {
        log.addIds(1);
        clock.advance(LIMIT);
        assertThat(status().state()).isEqualTo(State.ON_TIME);

        clock.advance(Duration.ofMillis(1));
        assertThat(status().state()).isEqualTo(State.STALLED);
    }

    @Test
    void onlyThePipelinesOwnCommitIsASignOfLife() {
        fallBehind();
        new Reading(reading.table(), "other", cluster).readTo(log, 10);
        Tables.set(reading.table(), "compaction.paused=true");
        assertThat(status().state()).isEqualTo(State.STALLED);

        reading.readTo(log, 1);
        assertThat(status().state()).isEqualTo(State.BEHIND);
    }

    @Test
    void aWriterThatIsBusyWithItsFilesIsBehindUntilItStopsWriting() throws IOException {
        fallBehind();
        DataFile file = Tables.write(reading.table(), Tables.ids(0, 10)).files().get(0);
        Files.setLastModifiedTime(folder.resolve(file.storagePath()), FileTime.from(clock.instant()));
        assertThat(status().state()).isEqualTo(State.BEHIND);

        clock.advance(Duration.ofSeconds(16));
        assertThat(status().state()).isEqualTo(State.STALLED);
        assertThat(status().uncommitted()).isEqualTo(new UncommittedFiles(1, 1, Duration.ofSeconds(16)));
    }

    @Test
    void aJobThatWaitsOutAnotherWritersTurnIsNotCalledDead() {
        fallBehind();
        Turn.take(Table.open(reading.table().location(), clock), Duration.ofMinutes(1));

        assertThat(status().state()).isEqualTo(State.BEHIND);
    }

    @Test
    void aGapIsNeverGreen() {
        log.addIds(10).deleteBefore(10);

        assertThat(status().state()).isEqualTo(State.BROKEN);
    }

    @Test
    void aChangeOfSettingsIsNoCommitOfData() {
        reading.readTo(log.addIds(1), 1);
        Instant read = reading.table().snapshot().timestamp();
        clock.advance(Duration.ofHours(1));
        Tables.set(reading.table(), "compaction.paused=true");

        assertThat(status().lastDataCommit()).contains(read);
    }

    private void fallBehind() {
        log.addIds(10);
        clock.advance(Duration.ofHours(1));
    }

    private TableStatus status() {
        TableSnapshot snapshot = reading.table().snapshot();
        return TableStatus.of(snapshot, Lag.of(snapshot, cluster), LIMIT);
    }
}
