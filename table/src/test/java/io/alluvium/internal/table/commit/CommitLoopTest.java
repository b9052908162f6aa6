package io.alluvium.internal.table.commit;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.storage.testing.FaultyStorage.Call.CREATE_IF_ABSENT;
import static io.alluvium.internal.storage.testing.FaultyStorage.Call.STAT;
import static io.alluvium.internal.table.testing.Tables.IDS;
import static io.alluvium.internal.table.testing.Tables.ids;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.deltalog.CommitOutcomeUnknownException;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.FileNames;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.settings.Compression;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.testing.Arbitrary;
import io.alluvium.internal.table.testing.KernelReader;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

class CommitLoopTest {
    @TempDir
    Path folder;

    private FaultyStorage faults;
    private Table table;
    private Table rival;

    @BeforeEach
    void createTable() {
        faults = FaultyStorage.at(folder);
        table = Tables.create(faults.location(), TableDefinition.of(IDS));
        rival = Table.open(TableLocation.of(folder));
    }

    @Test
    void racingWritersEachGetTheirOwnVersions() throws Exception {
        Callable<Void> increment = () -> {
            Table own = Table.open(TableLocation.of(folder));
            for (int count = 0; count < 40; count++) {
                Annotate.NOTES.commit(
                        own,
                        attempt -> Notes.of("WRITE")
                                .transaction(
                                        "n", attempt.snapshot().transactions().getOrDefault("n", 0L) + 1));
            }
            return null;
        };
        ExecutorService threads = Executors.newFixedThreadPool(4);
        for (Future<Void> result : threads.invokeAll(Collections.nCopies(4, increment))) {
            result.get();
        }
        threads.shutdown();

        assertThat(table.snapshot().transactions()).containsEntry("n", 160L);
        assertThat(table.snapshot().version()).isEqualTo(160);
    }

    @Test
    void aCommitThatChangesNothingMakesNoVersion() {
        Alter.settings(Map.of("compression", "none"))
                .commit(table, attempt -> Notes.of("WRITE").transaction("offset", 5));

        CommitResult again = new Alter(Map.of("compression", "NONE"), snapshot -> IDS)
                .commit(table, attempt -> Notes.of("WRITE").transaction("offset", 5));

        assertThat(again.committed()).isFalse();
        assertThat(again.version()).isEqualTo(1);
    }

    @Test
    void aCommitThatIsWrittenButReportedAsFailedCountsOnce() {
        faults.failAfter(CREATE_IF_ABSENT, ".json", 1);

        assertThat(Tables.append(table, ids(0, 3)).version()).isEqualTo(1);
        assertThat(Tables.readIds(rival)).containsExactly(0L, 1L, 2L);
    }

    @Test
    void aPassingStorageErrorIsRetried() {
        faults.fail(CREATE_IF_ABSENT, ".json", 2);

        assertThat(Tables.append(table, ids(0, 1)).version()).isEqualTo(1);
    }

    @Test
    void whenStorageCannotSayWhetherItCommittedTheFilesStay() {
        WrittenFiles files = Tables.write(table, ids(0, 2));
        faults.after(CREATE_IF_ABSENT, ".json", 1, () -> {
            faults.fail(STAT, "", 100);
            throw new IOException("timeout");
        });

        assertThatThrownBy(() -> append(files))
                .isInstanceOf(CommitOutcomeUnknownException.class)
                .hasMessageContaining("version 1", "may or may not be committed");
        assertThat(Tables.readIds(rival)).containsExactly(0L, 1L);
    }

    @ParameterizedTest
    @CsvSource({"CREATE_IF_ABSENT,.json", "READ,1.json", "CREATE_IF_ABSENT,.checkpoint", "REPLACE,_last"})
    void noErrorThatFollowsACommitIsReportedAsItsFailure(FaultyStorage.Call call, String path) {
        WrittenFiles files = Tables.write(table, ids(0, 2));
        TableDefinition checkpointing = TableDefinition.of(IDS).withSettings(Map.of("delta.checkpointInterval", "1"));
        AtomicBoolean struck = new AtomicBoolean();
        faults.after(call, path, 1, () -> {
            struck.set(true);
            throw new OutOfMemoryError("Java heap space");
        });

        CommitResult result = new Append(Tables.rows(table, files)).commit(table, checkpointing, attempt -> Notes.NONE);

        assertThat(struck).isTrue();
        assertThat(result.committed()).isTrue();
        assertThat(Tables.readIds(rival)).containsExactly(0L, 1L);
    }

    @Test
    void errorsThatHideWhetherItCommittedAreAnUnknownOutcome() {
        FaultyStorage.Action exhaust = () -> {
            throw new OutOfMemoryError("Java heap space");
        };
        faults.after(CREATE_IF_ABSENT, ".json", 100, exhaust);
        faults.before(FaultyStorage.Call.READ, "1.json", 100, exhaust);

        assertThatThrownBy(() -> Tables.append(table, ids(0, 1))).isInstanceOf(CommitOutcomeUnknownException.class);
    }

    @Test
    void noDeletionVectorIsWrittenWhileItsSettingIsOff() {
        Tables.set(table, "delta.feature.deletionVectors=supported");
        DataFile file = Tables.append(table, ids(0, 2)).files().get(0);

        assertThatThrownBy(() -> new Arbitrary(attempt -> Actions.of(
                                table.deleteBitmaps().write(Map.of(file, RoaringBitmap.bitmapOf(0)), attempt.files()),
                                List.of(file),
                                Notes.NONE))
                        .commit(table))
                .isInstanceOf(CommitConflictException.class)
                .hasMessageContaining("deletion vectors have been turned off");
    }

    @Test
    void aFinalStorageErrorIsPassedOnWithNothingCommitted() {
        faults.before(CREATE_IF_ABSENT, ".json", 100, () -> {
            throw new AlluviumException("the disk is full");
        });

        assertThatThrownBy(() -> Tables.append(table, ids(0, 1)))
                .isInstanceOf(AlluviumException.class)
                .hasMessage("the disk is full");
        assertThat(rival.snapshot().version()).isZero();
    }

    @Test
    void aFileThatARivalHasRemovedIsNotRemovedAgain() {
        List<DataFile> input = Tables.append(table, ids(0, 2)).files();
        KeyedTables.rewriteAll(rival);

        assertThatThrownBy(() -> Tables.remove(table, input))
                .isInstanceOf(CommitConflictException.class)
                .hasMessageContaining(
                        "another writer has removed " + input.get(0).path());
    }

    @Test
    void filesThatAreCommittedASecondTimeAreRefusedAndStay() {
        Operation replace = new Replace(
                Tables.matching(table, "id < 0"),
                Tables.rows(table, Tables.write(table, ids(0, 2))),
                new KeyedMerger());
        replace.commit(table);

        assertThatThrownBy(() -> replace.commit(table)).hasMessageContaining("is already part of");
        assertThat(Tables.readIds(rival)).containsExactly(0L, 1L);
    }

    @Test
    void aRewriteThatWouldLoseRowsIsRefused() {
        List<DataFile> input = Tables.append(table, ids(0, 5)).files();
        WrittenFiles output = Tables.write(table, ids(0, 4));

        assertThatThrownBy(() -> new Rewrite(List.of(KeyedTables.part(input, output))).commit(table))
                .hasMessageContaining("5 rows into 4");
    }

    @Test
    void aMissingFileIsNeverCommitted() {
        WrittenFiles files = Tables.write(table, ids(0, 1));
        Tables.lose(table, files.files());

        assertThatThrownBy(() -> append(files))
                .isInstanceOf(CommitConflictException.class)
                .hasMessageContaining("is missing");
    }

    @Test
    void theVacuumHorizonFencesOrphansButNotFilesThatTheLogKnows() {
        List<DataFile> known = Tables.append(table, ids(0, 1)).files();
        Tables.remove(table, known);
        WrittenFiles orphan = Tables.write(table, ids(1, 2));
        long horizon = FileNames.creationTime(orphan.files().get(0).path()).orElseThrow();
        Annotate.NOTES.commit(rival, attempt -> Notes.of("VACUUM").transaction(Table.VACUUM_HORIZON, horizon));

        assertThatThrownBy(() -> append(orphan))
                .isInstanceOf(CommitConflictException.class)
                .hasMessageContaining("before a vacuum");
        new Restore(table.snapshot(1), false).commit(table);
        assertThat(Tables.readIds(table)).containsExactly(0L);
    }

    @Test
    void anAppendOnlyTableRefusesDeletes() {
        Tables.set(table, "delta.appendOnly=true");
        List<DataFile> files = Tables.append(table, ids(0, 1)).files();

        assertThatThrownBy(() -> Tables.remove(table, files))
                .hasMessageContaining("append-only", "delta.appendOnly=false");
    }

    @Test
    void aSchemaChangeIsBuiltOnARivalsChange() {
        WrittenFiles files = Tables.write(table, Rows.of(StructType.of(nullable("ours", STRING)), List.of("x")));
        faults.before(
                CREATE_IF_ABSENT,
                ".json",
                1,
                () -> new Alter(Map.of("compression", "archive"), snapshot -> StructType.of(nullable("theirs", LONG)))
                        .commit(rival));

        TableSnapshot after = append(files);

        assertThat(after.schema().names()).containsExactly("id", "theirs", "ours");
        assertThat(after.settings().get(Settings.COMPRESSION)).isEqualTo(Compression.ARCHIVE);
        assertThat(KernelReader.read(folder)).containsExactly(asList(null, null, "x"));
    }

    @Test
    void anAppendMakesTheseStorageCallsAndNoListing() {
        WrittenFiles files = Tables.write(table, ids(0, 1));
        Operation append = new Append(Tables.rows(table, files));

        assertThat(faults.callsDuring(() -> append.commit(table)))
                .containsExactly(
                        "STAT " + DeltaLog.commitPath(1),
                        "STAT " + DeltaLog.commitPath(0),
                        "STAT " + files.files().get(0).path(),
                        "CREATE_IF_ABSENT " + DeltaLog.commitPath(1),
                        "STAT " + DeltaLog.commitPath(1),
                        "READ " + DeltaLog.commitPath(1));
    }

    @Test
    void theHistoryListsOperationsWithTheirMetricsNewestFirst() {
        WrittenFiles files = Tables.write(table, ids(0, 3));
        new Append(Tables.rows(table, files))
                .commit(
                        table,
                        attempt -> Notes.of("WRITE").parameter("mode", "Append").metric("numDeadLetters", 2));

        List<CommitInfo> history = rival.history();

        assertThat(history).extracting(CommitInfo::operation).containsExactly("WRITE", "CREATE TABLE");
        assertThat(history.get(0).parameters()).containsEntry("mode", "Append");
        assertThat(history.get(0).metrics()).contains(entry("numAddedRows", "3"), entry("numDeadLetters", "2"));
    }

    private TableSnapshot append(WrittenFiles files) {
        return new Append(Tables.rows(table, files)).commit(table).snapshot();
    }
}
