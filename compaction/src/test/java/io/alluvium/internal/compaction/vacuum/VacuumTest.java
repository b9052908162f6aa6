package io.alluvium.internal.compaction.vacuum;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.compaction.Compactor;
import io.alluvium.internal.compaction.Fixture;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.repair.Restorer;
import io.alluvium.internal.compaction.vacuum.VacuumResult.Cause;
import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.storage.DiskFullException;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.deadletters.Ledgers;
import io.alluvium.internal.table.deadletters.LetterWriter;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.table.write.BufferPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VacuumTest {
    private static final Retention NOTHING = new Retention(Duration.ZERO, Duration.ZERO, Duration.ofDays(30));

    @TempDir
    Path parent;

    private Fixture table;

    @BeforeEach
    void createTable() {
        table = new Fixture(parent.resolve("t"), "delta.enableDeletionVectors=true");
        table.append(5, 5);
    }

    @Test
    void removedFilesGoOnlyAfterTheRetentionAndOneCommitThatSaysSo() {
        table.run(Goal.COMPRESS_ALL);
        long version = table.table.snapshot().version();
        assertThat(vacuumAfter("167h"))
                .extracting(VacuumResult::garbage, VacuumResult::retainedFiles)
                .containsExactly(List.of(), 2);
        assertThat(vacuumAfter("169h").count(Cause.EXPIRED)).isEqualTo(2);
        assertThat(table.storedFiles()).hasSize(1);
        assertThat(table.table.snapshot().version()).isEqualTo(version + 1);
        assertThat(table.table.history().get(0).parameters()).containsOnlyKeys("expiry");
        table.assertRows();
    }

    @Test
    void anOldFileThatWasRemovedRecentlyIsKeptThoughACheckpointDroppedItsTombstone() throws Exception {
        Table later = table.later("20d");
        new Compactor(later).run(Goal.COMPRESS_ALL);
        Table muchLater = table.later("29d");
        Tables.set(muchLater, "compaction.paused=true");
        muchLater.checkpoint(muchLater.snapshot());
        Table fresh = table.later("29d");
        assertThat(fresh.snapshot().tombstones()).isEmpty();
        Retention tenDays = Retention.of(fresh.snapshot().settings(), Duration.ofDays(10), false);
        assertThat(new Vacuum(fresh, tenDays).plan().garbage()).isEmpty();
    }

    @Test
    void aShortRetentionNeedsForce() {
        assertThatThrownBy(() -> Retention.of(Settings.DEFAULTS, Duration.ofHours(1), false))
                .isInstanceOf(UsageException.class)
                .hasMessageContainingAll("--retain 1h is shorter than the table's vacuum.retention of 7d", "--force");
    }

    @Test
    void aShortSettingAloneDoesNotDisturbAWriter() {
        Tables.set(table.table, "vacuum.retention=0s");
        WrittenFiles written = Tables.write(table.table, Tables.ids(10, 11));
        assertThat(vacuumAfter("1h").garbage()).isEmpty();
        assertThat(Tables.append(table.table, written).files()).containsAll(written.files());
    }

    @Test
    void aWriterThatCommitsAfterTheHorizonIsRefusedThoughItsFileIsStillThere() {
        WrittenFiles written = Tables.write(table.table, Tables.ids(10, 11));
        AtomicBoolean refused = new AtomicBoolean();
        table.storage.before(Call.DELETE, ".parquet", 1, () -> {
            assertThatThrownBy(() -> Tables.append(table.table, written))
                    .isInstanceOf(CommitConflictException.class)
                    .hasMessageContaining("before a vacuum");
            refused.set(true);
        });
        assertThat(vacuumNow().count(Cause.ORPHAN)).isOne();
        assertThat(refused).isTrue();
        table.assertRows();
    }

    @Test
    void aWriterThatCommitsJustBeforeTheHorizonKeepsItsFile() {
        WrittenFiles written = Tables.write(table.table, Tables.ids(10, 11));
        table.storage.before(Call.CREATE_IF_ABSENT, ".json", 1, () -> Tables.append(table.table, written));
        assertThat(vacuumNow().garbage()).isEmpty();
        assertThat(Tables.readIds(table.table)).hasSize(11);
    }

    @Test
    void noVersionNamesAMissingFileHoweverVacuumRacesWithWriters() throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> vacuums = CompletableFuture.runAsync(() -> {
            for (int run = 0; run < 150; run++) {
                vacuumNow();
            }
            done.set(true);
        });
        while (!done.get() && !vacuums.isDone()) {
            try {
                table.append(3);
            } catch (CommitConflictException refused) {
                // A writer starts over after this.
            }
            table.run(Goal.COMPRESS_ALL);
            table.assertRows();
        }
        vacuums.get();
        table.assertRows();
    }

    @Test
    void neighboursAnInnerTableLinksAndOtherFilesAreUntouched() throws IOException {
        List<Table> others = Stream.of("t2", "t_dead_letters", "t/inner", "t/day=1")
                .map(name -> Tables.create(parent.resolve(name), Tables.IDS))
                .toList();
        others.forEach(other -> Tables.append(other, Tables.ids(0, 3)));
        Files.createSymbolicLink(table.folder.resolve("day=2"), parent.resolve("t2"));
        Path notes = Files.writeString(table.folder.resolve("notes.txt"), "mine");
        Path export = Files.createFile(
                Files.createDirectory(table.folder.resolve("exports")).resolve("a.parquet"));
        Path orphan = Files.createFile(
                Files.createDirectory(table.folder.resolve("day=3")).resolve("part-0.parquet"));
        assertThat(vacuumNow().garbage())
                .extracting(found -> found.file().path())
                .containsExactly("day=3/part-0.parquet");
        assertThat(orphan.getParent()).doesNotExist();
        assertThat(List.of(notes, export)).allMatch(Files::exists);
        assertThat(others).allSatisfy(other -> assertThat(Tables.readIds(other)).hasSize(3));
    }

    @Test
    void aBitmapFileStaysWhileAnyLiveFileUsesIt() {
        table.delete(id -> id == 0 || id == 5);
        table.delete(id -> id == 1);
        assertThat(vacuumNow().garbage()).isEmpty();
        table.delete(id -> id == 6);
        assertThat(vacuumNow().garbage())
                .singleElement()
                .matches(found -> found.file().name().endsWith(".bin"));
        table.assertRows();
    }

    @Test
    void aChangeFileStaysForTheRetentionFromItsCommit() throws IOException {
        Tables.set(table.table, "delta.enableChangeDataFeed=true");
        DataFile changes = writeChangeFile();
        Tables.commit(
                table.later("5d"),
                snapshot -> new Actions(
                        List.of(),
                        List.of(),
                        List.of(changes),
                        List.of(),
                        Notes.of("WRITE").transaction("test", 1)));
        assertThat(vacuumAfter("11d").garbage()).isEmpty();
        assertThat(vacuumAfter("13d").count(Cause.EXPIRED)).isOne();
    }

    @Test
    void lettersOfAPendingManifestAreSpared() {
        StructVector letter = Rows.of(StructType.of(DeadLetters.SCHEMA.field(0)), List.of("topic"));
        LetterWriter writer = new LetterWriter(table.table, "default", new BufferPool(1 << 24));
        writer.write(letter);
        List<DataFile> files = writer.flush();
        Annotate.NOTES.commit(
                table.table, attempt -> new Ledgers(table.table, "default").decide(attempt, files, place -> Map.of()));
        Table letters = table.table.sibling(DeadLetters.locationOf(new Progress(table.table.snapshot(), "default")));
        String orphan = Tables.write(letters, letter).files().get(0).id();

        assertThat(new Vacuum(letters, NOTHING).run(() -> false).garbage())
                .extracting(found -> found.file().path())
                .containsExactly(orphan);
    }

    @Test
    void theLogIsCleanedUpToACheckpointAndKeepsRowsAndTransactions() throws IOException {
        Annotate.NOTES.commit(table.table, attempt -> Notes.of("WRITE").transaction("offset", 42));
        IntStream.range(0, 22).forEach(commit -> table.append(1));
        assertThat(vacuumAfter("29d").garbage()).isEmpty();
        assertThat(vacuumAfter("31d").count(Cause.LOG)).isEqualTo(21);
        Table fresh = table.later("0s");
        assertThat(fresh.log().list().oldestVersion()).isEqualTo(20);
        assertThat(fresh.snapshot().transactions()).containsEntry("offset", 42L);
        assertThat(Tables.readIds(fresh)).hasSize(32);
    }

    @Test
    void theLogIsNotCleanedUpToADamagedCheckpoint() throws IOException {
        IntStream.range(0, 10).forEach(commit -> table.append(1));
        Files.writeString(table.folder.resolve("_delta_log/00000000000000000010.checkpoint.parquet"), "torn");
        assertThat(vacuumAfter("31d").garbage()).isEmpty();
    }

    @Test
    void aRemovedFileGoesThoughALiveOneInAnotherFolderHasItsName() throws IOException {
        DataFile removed = addCopy("p=a/part-0.parquet", "p=a/part-0.parquet");
        addCopy("p=b/part-0.parquet", "p=b/part-0.parquet");
        Tables.remove(table.table, List.of(removed));

        assertThat(vacuumNow().garbage())
                .extracting(found -> found.file().path())
                .containsExactly("p=a/part-0.parquet");
        assertThat(Tables.readIds(table.table)).hasSize(15);
    }

    @Test
    void anotherEnginesRemovedFileGoesWhateverItsNameAndFolder() throws IOException {
        List<DataFile> removed =
                List.of(addCopy("000000_0", "000000_0"), addCopy("2024/05/a.parquet", "2024/05/a.parquet"));
        Tables.commit(
                table.table,
                snapshot -> Actions.of(
                        List.of(), removed, Notes.of("DELETE").property("delta.randomizeFilePrefixes", "true")));
        Files.createFile(table.folder.resolve("2024/mine.parquet"));
        Files.createFile(Files.createDirectory(table.folder.resolve("Zq")).resolve("part-0.parquet"));

        assertThat(vacuumNow().garbage())
                .extracting(found -> found.file().path())
                .containsExactlyInAnyOrder("000000_0", "2024/05/a.parquet", "Zq/part-0.parquet");
    }

    @Test
    void aLiveFileThatTheLogReachesByAnotherSpellingStays() throws IOException {
        Files.createSymbolicLink(table.folder.resolve("p=A"), table.folder.resolve("p=a"));
        addCopy("p=a/part-0.parquet", "p=A/part-0.parquet");

        assertThat(vacuumNow().garbage()).isEmpty();
    }

    @Test
    void aRaisedRetentionKeepsAFileWhoseTombstoneTheShorterOneDropped() throws InterruptedException {
        Tables.set(table.table, "vacuum.retention=1d");
        new Compactor(table.later("20d")).run(Goal.COMPRESS_ALL);
        Table later = table.later("22d");
        Tables.set(later, "compaction.paused=true");
        later.checkpoint(later.snapshot());
        Tables.set(later, "vacuum.retention=7d");

        assertThat(vacuumAfter("23d").garbage()).isEmpty();
        assertThat(vacuumAfter("28d").count(Cause.EXPIRED)).isEqualTo(2);
    }

    @Test
    void anOrphanIsKnownWithoutReadingTheCommitsThatTombstonesCover() {
        Tables.write(table.table, Tables.ids(0, 1));
        Table later = table.later("8d");
        for (long commit = 0; commit < 200; commit++) {
            long offset = commit;
            Annotate.NOTES.commit(later, attempt -> Notes.of("WRITE").transaction("offset", offset));
        }

        List<String> calls = table.storage.callsDuring(
                () -> assertThat(vacuumAfter("8d").count(Cause.ORPHAN)).isOne());

        assertThat(calls).filteredOn(call -> call.matches("READ .*json")).hasSizeLessThan(40);
    }

    @Test
    void onAFullDiskItDeletesJustEnoughToCommitAndThenTheRest() {
        table.append(1, 1, 1, 1);
        table.run(Goal.COMPRESS_ALL);
        List<Integer> storedAtCommit = new ArrayList<>();
        table.storage.before(Call.CREATE_IF_ABSENT, ".json", 100, () -> {
            storedAtCommit.add(table.storedFiles().size());
            if (table.storedFiles().size() == 7) {
                throw new DiskFullException("the disk is full", null);
            }
        });

        assertThat(vacuumAfter("8d").count(Cause.EXPIRED)).isEqualTo(6);
        assertThat(storedAtCommit).containsExactly(7, 6);
        assertThat(table.table.history().get(0).operation()).isEqualTo("VACUUM");
        table.assertRows();
    }

    @Test
    void aFileThatIsCommittedWhileRoomIsMadeIsNamed() {
        WrittenFiles written = Tables.write(table.table, Tables.ids(10, 11));
        table.storage.before(Call.CREATE_IF_ABSENT, ".json", 1, () -> {
            throw new DiskFullException("the disk is full", null);
        });
        table.storage.before(Call.DELETE, ".parquet", 1, () -> Tables.append(table.table, written));

        assertThatThrownBy(this::vacuumNow)
                .hasMessageContainingAll(written.files().get(0).path(), "Restore the version before");
        new Restorer(table.table, false).to(2);
        table.assertRows();
    }

    @Test
    void onADiskThatStaysFullItStillDeletesAll() {
        table.run(Goal.COMPRESS_ALL);
        table.storage.before(Call.CREATE_IF_ABSENT, ".json", 100, () -> {
            throw new DiskFullException("the disk is full", null);
        });

        assertThat(vacuumAfter("8d").count(Cause.EXPIRED)).isEqualTo(2);
        assertThat(table.storedFiles()).hasSize(1);
    }

    @Test
    void protectedCheckpointsGoOnlyAllAtOnceAndAfterTheirCommits() {
        Annotate.NOTES.commit(
                table.table,
                attempt -> Notes.of("DROP FEATURE").property("delta.requireCheckpointProtectionBeforeVersion", "15"));
        IntStream.range(0, 14).forEach(commit -> table.append(1));
        assertThat(vacuumAfter("31d").garbage()).isEmpty();

        IntStream.range(0, 4).forEach(commit -> table.append(1));

        assertThat(vacuumAfter("31d").garbage())
                .hasSize(21)
                .last()
                .matches(found -> found.file().name().contains("checkpoint"));
    }

    private DataFile writeChangeFile() throws IOException {
        DataFile written = Tables.write(table.table, Tables.ids(0, 1)).files().get(0);
        String path = "_change_data/" + written.path();
        Files.createDirectories(table.folder.resolve(path).getParent());
        Files.move(table.folder.resolve(written.path()), table.folder.resolve(path));
        return DataFile.fromJson(written.toJson().put("path", path));
    }

    private DataFile addCopy(String stored, String logged) throws IOException {
        DataFile original = table.table.snapshot().files().get(0);
        Files.createDirectories(table.folder.resolve(stored).getParent());
        Files.copy(table.folder.resolve(original.id()), table.folder.resolve(stored));
        DataFile copy = DataFile.fromJson(original.toJson().put("path", logged));
        Tables.commit(table.table, snapshot -> Actions.of(List.of(copy), List.of(), Notes.of("WRITE")));
        return copy;
    }

    private VacuumResult vacuumNow() {
        return new Vacuum(table.table, NOTHING).run(() -> false);
    }

    private VacuumResult vacuumAfter(String duration) {
        Table later = table.later(duration);
        return new Vacuum(later, Retention.of(later.snapshot().settings())).run(() -> false);
    }
}
