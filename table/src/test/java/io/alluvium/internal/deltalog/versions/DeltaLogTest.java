package io.alluvium.internal.deltalog.versions;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.table.testing.Tables.IDS;
import static io.alluvium.internal.table.testing.Tables.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.testing.KernelReader;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeltaLogTest {
    @TempDir
    Path folder;

    @Test
    void aCheckpointAloneKeepsFilesTagsTombstonesAndOffsets() throws IOException {
        Table table = Tables.create(folder, IDS, "compression-delay=5min");
        List<DataFile> removed = Tables.append(table, ids(0, 4)).files();
        table.commit(snapshot -> Commit.of("DELETE").remove(removed).transaction("offset", 42));
        appendUntil(table, 10);
        deleteCommitsBefore(10);

        TableSnapshot reloaded = reopen().snapshot();

        assertThat(reloaded.files())
                .containsExactlyElementsOf(table.snapshot().files())
                .hasSize(8);
        Tombstone held = table.snapshot().tombstones().get(0);
        assertThat(reloaded.tombstones()).extracting(Tombstone::toJson).containsExactly(held.toJson());
        assertThat(reloaded.transactions()).containsOnly(entry("offset", 42L));
        assertThat(reloaded.properties()).isEqualTo(table.snapshot().properties());
        assertThat(KernelReader.read(folder)).containsExactlyInAnyOrderElementsOf(Tables.read(reloaded));
    }

    @Test
    void tombstonesPassFromCheckpointToCheckpointUntilTheyExpire() {
        ManualClock clock = new ManualClock();
        Table table = Table.open(TableLocation.of(folder), clock);
        table.create(TableDefinition.of(IDS));
        Tables.append(table, ids(0, 1));
        table.commit(snapshot -> Commit.of("DELETE").remove(snapshot.files()));
        appendUntil(table, 10);
        appendUntil(Table.open(table.location(), clock), 20);
        assertThat(reopen().snapshot().tombstones()).hasSize(1);

        clock.advance(Duration.ofDays(8));
        appendUntil(table, 30);

        assertThat(reopen().snapshot().tombstones()).isEmpty();
    }

    @Test
    void manyTombstonesAreNotHeldYetPassFromCheckpointToCheckpoint() throws IOException {
        Table table = Tables.create(folder, IDS);
        List<DataFile> removed = addFiles(table, LogState.MAX_HELD_TOMBSTONES + 1);
        table.commit(snapshot -> Commit.of("DELETE").remove(removed));
        appendUntil(table, 20);
        deleteCommitsBefore(20);

        assertThat(table.log().latest().orElseThrow().heldTombstones()).isEmpty();
        assertThat(reopen().snapshot().tombstones())
                .extracting(tombstone -> tombstone.file().id())
                .containsExactlyElementsOf(removed.stream().map(DataFile::id).toList());
    }

    @Test
    void aFewTombstonesAmongManyFilesAreOnlyCountedOnOpeningYetReachTheNextCheckpoint() throws IOException {
        Table table = Tables.create(folder, IDS);
        List<DataFile> removed =
                addFiles(table, LogState.MAX_HELD_TOMBSTONES + 1).subList(0, 3);
        table.commit(snapshot -> Commit.of("DELETE").remove(removed));
        appendUntil(table, 10);

        Table reopened = reopen();
        assertThat(reopened.snapshot().removalCount()).isEqualTo(3);
        appendUntil(reopened, 20);
        deleteCommitsBefore(20);

        assertThat(reopen().snapshot().tombstones()).hasSize(3);
    }

    @Test
    void manyTombstonesOutliveADamagedCheckpointAndAreThoseOfTheVersionAskedFor() throws IOException {
        Table table = Tables.create(folder, IDS);
        List<DataFile> removed = addFiles(table, LogState.MAX_HELD_TOMBSTONES + 2);
        TableSnapshot allButOne = table.commit(
                        snapshot -> Commit.of("DELETE").remove(removed.subList(1, removed.size())))
                .snapshot();
        table.commit(snapshot -> Commit.of("DELETE").remove(snapshot.files()));
        appendUntil(table, 11);
        Files.writeString(folder.resolve(LogFolder.path(10, ".checkpoint.parquet")), "PAR1 and no more");

        assertThat(allButOne.tombstones()).hasSize(removed.size() - 1);
        assertThat(table.snapshot().tombstones()).hasSameSizeAs(removed);
    }

    @Test
    void aCheckpointThatACrashLeftOutIsWrittenByTheNextCommit() throws IOException {
        FaultyStorage faults = FaultyStorage.at(folder);
        faults.fail(FaultyStorage.Call.CREATE_IF_ABSENT, "checkpoint", 1);
        appendUntil(Tables.create(faults.location(), TableDefinition.of(IDS)), 10);
        assertThat(reopen().log().list().checkpoints()).isEmpty();

        appendUntil(reopen(), 12);

        assertThat(reopen().log().list().checkpoints()).containsOnlyKeys(11L);
    }

    @Test
    void anotherEnginesCheckpointIsRead() throws IOException {
        Table table = Tables.create(folder, IDS);
        table.commit(snapshot -> Commit.of("WRITE").transaction("offset", 7));
        appendUntil(table, 4);
        KernelReader.checkpoint(folder, 4);
        deleteCommitsBefore(4);

        assertThat(reopen().snapshot().files())
                .containsExactlyInAnyOrderElementsOf(table.snapshot().files());
        assertThat(reopen().snapshot().transactions()).containsEntry("offset", 7L);
    }

    @Test
    void aTornCheckpointIsPassedOver() throws IOException {
        appendUntil(Tables.create(folder, IDS), 11);
        Files.writeString(folder.resolve(LogFolder.path(10, ".checkpoint.parquet")), "PAR1 and no more");

        assertThat(reopen().snapshot().liveRows()).isEqualTo(11);
    }

    @Test
    void aSnapshotHeldPastLogCleanUpDoesNotCommitBeneathTheCheckpoint() throws IOException {
        Table stale = Tables.create(folder, IDS);
        assertThat(stale.snapshot().version()).isZero();
        appendUntil(reopen(), 11);
        deleteCommitsBefore(10);

        assertThat(Tables.append(stale, ids(0, 1)).version()).isEqualTo(12);
        assertThatThrownBy(() -> stale.snapshot(3)).hasMessageContaining("no version 3", "10 to 12");
        assertThat(stale.snapshot(10).liveRows()).isEqualTo(10);
    }

    @Test
    void aTableThatWasCreatedAgainIsNotMistakenForTheOldOne() throws IOException {
        Table table = Tables.create(folder, IDS);
        String oldId = table.snapshot().tableId();
        deleteCommitsBefore(1);
        Tables.create(folder, StructType.of(nullable("other", STRING)));

        assertThat(table.snapshot().tableId()).isNotEqualTo(oldId);
    }

    @Test
    void aGapOrABrokenEntryIsNamed() throws IOException {
        appendUntil(Tables.create(folder, IDS), 3);
        Path second = folder.resolve(DeltaLog.commitPath(2));

        Files.writeString(second, "{\"add\":{\"path\":");
        assertThatThrownBy(() -> reopen().snapshot()).hasMessageContaining(second + " is damaged");
        Files.delete(second);
        assertThatThrownBy(() -> reopen().snapshot()).hasMessageContaining("lacks " + DeltaLog.commitPath(2));
    }

    @Test
    void aFileWithoutStatisticsHasItsRowsCounted() throws IOException {
        Table table = Tables.create(folder, IDS);
        ObjectNode add = Tables.write(table, ids(0, 9)).files().get(0).toJson();
        add.remove(List.of("stats", "tags"));
        Files.writeString(folder.resolve(DeltaLog.commitPath(1)), "{\"add\":" + add + "}");

        assertThat(table.snapshot().liveRows()).isEqualTo(9);
    }

    private List<DataFile> addFiles(Table table, int count) throws IOException {
        List<DataFile> files = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            Files.createFile(folder.resolve(index + ".parquet"));
            files.add(new DataFile(index + ".parquet", Partition.NONE, 0, 0, 0, "{\"numRecords\":0}", Map.of(), null));
        }
        table.commit(snapshot -> Commit.of("WRITE").add(files));
        return files;
    }

    private Table reopen() {
        return Table.open(TableLocation.of(folder));
    }

    private static void appendUntil(Table table, long version) {
        for (long next = table.snapshot().version() + 1; next <= version; next++) {
            Tables.append(table, ids(100 + next, 101 + next));
        }
    }

    private void deleteCommitsBefore(long version) throws IOException {
        for (long old = 0; old < version; old++) {
            Files.delete(folder.resolve(DeltaLog.commitPath(old)));
        }
    }
}
