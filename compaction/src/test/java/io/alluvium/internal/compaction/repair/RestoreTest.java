package io.alluvium.internal.compaction.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.InstanceOfAssertFactories.THROWABLE;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.compaction.Fixture;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.vacuum.Retention;
import io.alluvium.internal.compaction.vacuum.Vacuum;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.table.LoadIds;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.commit.Append;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestoreTest {
    private Fixture table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = new Fixture(folder, "delta.enableDeletionVectors=true");
    }

    @Test
    void rowsSchemaAndOffsetsGoBackAndSettingsStay() {
        long version = ingest(Tables.ids(0, 100), 100);
        table.delete(id -> id < 10);
        ingest(Rows.of(StructType.of(Field.nullable("name", PrimitiveType.STRING)), List.of("new")), 101);
        table.run(Goal.REBUILD);
        Tables.set(table.table, "compression-delay=5min");
        TableSnapshot restored = new Restorer(table.table, false).to(version).snapshot();
        assertThat(Tables.read(restored)).isEqualTo(Rows.toList(Tables.ids(0, 100)));
        assertThat(restored.settings().text(Settings.COMPRESSION_DELAY)).isEqualTo("5min");
        assertThat(new Progress(restored, "default").position("topic-0")).hasValue(100);
    }

    @Test
    void keptOffsetsStayAndWritersAreFencedAllTheSame() {
        long version = ingest(Tables.ids(0, 100), 100);
        ingest(Tables.ids(100, 200), 200);
        Progress progress =
                new Progress(new Restorer(table.table, true).to(version).snapshot(), "default");
        assertThat(progress.position("topic-0")).hasValue(200);
        assertThatThrownBy(() -> progress.checkNotFenced(1)).hasMessageContaining("is fenced");
    }

    @Test
    void aVersionWhoseFilesOrBitmapsAreVacuumedIsRefusedNamingTheOldestUsable() {
        table.append(5, 5);
        table.run(Goal.COMPRESS_ALL);
        table.delete(id -> id == 1);
        table.delete(id -> id == 2);
        table.append(1);
        vacuumAll();
        assertThat(RestorableVersions.of(table.table).versions()).containsExactly(0L, 3L, 5L, 6L, 7L);
        for (long version : new long[] {2, 4}) {
            assertThatThrownBy(() -> new Restorer(table.table, false).to(version))
                    .isInstanceOf(AlluviumException.class)
                    .hasMessageContainingAll("vacuum has deleted files", "The oldest usable version is 5.");
        }
        table.assertRows();
        assertThat(new Restorer(table.table, false).to(3).snapshot().liveRows()).isEqualTo(10);
    }

    @Test
    void aRestoreThatComesJustBeforeVacuumDeletesItsFirstFileIsRefused() {
        table.append(5, 5);
        table.run(Goal.COMPRESS_ALL);
        List<Throwable> refusals = new ArrayList<>();
        table.storage.before(
                FaultyStorage.Call.DELETE,
                ".parquet",
                1,
                () -> refusals.add(catchThrowable(() -> new Restorer(table.table, false).to(2))));

        vacuumAll();

        assertThat(refusals).singleElement(THROWABLE).hasMessageContaining("a vacuum has begun to delete");
        table.assertRows();
    }

    @Test
    void aRestoreThatComesJustBeforeVacuumCommitsKeepsItsFiles() {
        table.append(5, 5);
        table.run(Goal.COMPRESS_ALL);
        table.storage.before(
                FaultyStorage.Call.CREATE_IF_ABSENT, ".json", 1, () -> new Restorer(table.table, false).to(2));

        vacuumAll();

        assertThat(table.table.snapshot().files()).hasSize(2);
        table.assertRows();
    }

    @Test
    void filesFromBeforeAVacuumsHorizonCanBeRestored() {
        table.append(5, 5);
        table.run(Goal.COMPRESS_ALL);
        Tables.write(table.table, Tables.ids(0, 1));
        new Vacuum(table.table, new Retention(Duration.ofDays(1), Duration.ZERO, Duration.ofDays(1))).run(() -> false);
        assertThat(new Restorer(table.table, false).to(1).snapshot().liveRows()).isEqualTo(5);
    }

    @Test
    void aLoadIdGoesAndComesBackWithItsRows() {
        load("a");
        load("b");

        TableSnapshot before = new Restorer(table.table, true).to(1).snapshot();
        assertThat(LoadIds.isLoaded(before, "a")).isTrue();
        assertThat(LoadIds.isLoaded(before, "b")).isFalse();
        assertThat(LoadIds.isLoaded(new Restorer(table.table, false).to(2).snapshot(), "b"))
                .isTrue();
    }

    @Test
    void rowsThatANewerConstraintForbidsComeBackOnlyOnceItIsDropped() {
        table.append(5);
        table.delete(id -> id < 2);
        Tables.set(table.table, "delta.constraints.big=id >= 2", "delta.constraints.small=id < 9");

        assertThatThrownBy(() -> new Restorer(table.table, false).plan(1))
                .hasMessageContaining("the constraint big, CHECK (id >= 2), forbids 2 of the rows")
                .hasMessageEndingWith(" delta.constraints.big=");
        Tables.set(table.table, "delta.constraints.big=");
        assertThat(new Restorer(table.table, false).to(1).snapshot().liveRows()).isEqualTo(5);
    }

    @Test
    void aConstraintThatIsAddedWhileTheRestoreCommitsIsObeyed() {
        table.append(5);
        table.delete(id -> id < 2);
        table.storage.before(
                FaultyStorage.Call.CREATE_IF_ABSENT,
                ".json",
                1,
                () -> Tables.set(table.table, "delta.constraints.big=id >= 2"));

        assertThatThrownBy(() -> new Restorer(table.table, false).to(1)).hasMessageContaining("the constraint big");
    }

    @Test
    void aColumnThatAConstraintNamesIsNotTakenAway() {
        ingest(Rows.of(StructType.of(Field.nullable("name", PrimitiveType.STRING)), List.of("new")), 1);
        Tables.set(table.table, "delta.constraints.named=name <> ''");

        assertThatThrownBy(() -> new Restorer(table.table, false).to(0))
                .hasMessageContainingAll("the constraint named", "cannot be checked on that version's columns");
    }

    @Test
    void statisticsColumnsGoBackOnlyIfTheyNameAColumnThatGoes() {
        ingest(Rows.of(StructType.of(Field.nullable("name", PrimitiveType.STRING)), List.of("new")), 1);
        table.append(1);
        Tables.set(table.table, "stats-columns=id,name");

        assertThat(new Restorer(table.table, false).to(1).snapshot().settings().get(Settings.STATS_COLUMNS))
                .hasSize(2);
        assertThat(new Restorer(table.table, false).to(0).snapshot().settings().get(Settings.STATS_COLUMNS))
                .isEmpty();
    }

    @Test
    void aKeyThatAnotherEngineDroppedComesBackWithItsRows(@TempDir Path folder) {
        PrimaryKey key = new PrimaryKey(List.of("id"), null);
        Table keyed = Tables.create(
                TableLocation.of(folder), TableDefinition.of(Tables.IDS).withPrimaryKey(key));
        Annotate.NOTES.commit(keyed, attempt -> Notes.of("REPLACE TABLE").property("alluvium.primary-key", ""));

        assertThat(new Restorer(keyed, false).to(0).snapshot().primaryKey()).isEqualTo(key);
    }

    @Test
    void aRestoreToAnOverwrittenVersionMendsTheLogAndPutsTheOffsetsBack() throws IOException {
        ingest(Tables.ids(0, 1), 1);
        long lost = ingest(Tables.ids(1, 2), 2);
        ingest(Tables.ids(2, 3), 3);
        Files.writeString(table.folder.resolve(DeltaLog.commitPath(lost)), "{\"commitInfo\":{\"txnId\":\"spark\"}}");
        Table later = table.later("0s");
        assertThatThrownBy(later.snapshot()::checkWritable).hasMessageEndingWith("--version " + lost);

        new Restorer(later, false).plan(lost);
        new Restorer(later, false).to(lost);

        assertThat(new Progress(later.snapshot(), "default").position("topic-0"))
                .hasValue(1);
        assertThat(Tables.append(table.later("0s"), Tables.ids(1, 3)).liveRows())
                .isEqualTo(3);
    }

    @Test
    void theNewestVersionsAreJudgedWithoutReadingTheRest() {
        for (int commit = 0; commit < 25; commit++) {
            table.append(1);
        }
        table.run(Goal.COMPRESS_ALL);
        vacuumAll();
        long latest = table.table.snapshot().version();
        List<LogEntry> seen = new ArrayList<>();

        List<String> calls =
                table.storage.callsDuring(() -> assertThat(RestorableVersions.amongNewest(table.table, 3, seen::add)
                                .versions())
                        .containsExactly(latest - 1, latest));

        assertThat(seen).hasSize(3);
        assertThat(calls).filteredOn(call -> call.startsWith("READ")).hasSize(3);
    }

    @Test
    void aVersionThatDoesNotExistIsRefused() {
        assertThatThrownBy(() -> new Restorer(table.table, false).to(7))
                .hasMessageEndingWith("has no version 7. The latest is 0.");
    }

    private void load(String id) {
        WrittenFiles files = Tables.write(table.table, Tables.ids(0, 1));
        new Append(Tables.rows(table.table, files))
                .commit(table.table, attempt -> Notes.of("WRITE").and(LoadIds.record(id)));
    }

    private void vacuumAll() {
        new Vacuum(table.table, Retention.of(Settings.DEFAULTS, Duration.ZERO, true)).run(() -> false);
    }

    private long ingest(StructVector rows, long position) {
        WrittenFiles files = Tables.write(table.table, rows);
        return new Append(Tables.rows(table.table, files))
                .commit(table.table, attempt -> {
                    Progress progress = new Progress(attempt.snapshot(), "default");
                    return Notes.of("WRITE").and(progress.claim(1)).and(progress.setPosition("topic-0", position));
                })
                .version();
    }
}
