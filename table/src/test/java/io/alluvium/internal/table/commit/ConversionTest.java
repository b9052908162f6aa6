package io.alluvium.internal.table.commit;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.keyed.KeyedChanges;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.keyed.KeyedWriter;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.testing.KernelReader;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.OtherEngine;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.WriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.parquet.format.SchemaElement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConversionTest {
    private static final String BY_ID = "delta.columnMapping.mode=id";

    @TempDir
    private Path folder;

    @Test
    void filesWhoseColumnsGetTheExpectedIdsAreCommittedAsTheyAre() {
        Table table = Tables.create(folder, Tables.IDS, BY_ID);
        WrittenFiles one = Tables.write(table, row(1, "a"));
        WrittenFiles other = Tables.write(table, row(2, "a"));

        append(table, one);
        TableSnapshot after = append(table, other);

        assertThat(after.files())
                .containsExactly(one.files().get(0), other.files().get(0));
    }

    @Test
    void twoWritersThatAddDifferentColumnsAtOnceShareNoIdAndLoseNoValue() throws IOException {
        Table table = Tables.create(folder, Tables.IDS, BY_ID);
        WrittenFiles one = Tables.write(table, row(1, "a"));
        WrittenFiles other = Tables.write(table, row(2, "b"));

        append(table, one);
        TableSnapshot after = append(table, other);

        assertThat(after.schema().fields())
                .extracting(field -> field.id().number())
                .containsExactly(1, 2, 3);
        assertThat(KernelReader.read(folder)).containsExactlyInAnyOrder(asList(1L, "a1", null), asList(2L, null, "b2"));
        assertThat(storedFiles()).isEqualTo(2);
    }

    @Test
    void soDoTwoWritersOfOneCommit() {
        Table table = Tables.create(folder, Tables.IDS, BY_ID);
        List<CheckedRows> parts = Stream.of(row(1, "a"), row(2, "b"), row(3, "a"))
                .map(rows -> CheckedRows.of(Tables.write(table, rows), Map.of()))
                .toList();

        new Append(NewRows.of(parts)).commit(table);

        assertThat(KernelReader.read(folder))
                .containsExactlyInAnyOrder(asList(1L, "a1", null), asList(2L, null, "b2"), asList(3L, "a3", null));
    }

    @Test
    void aCommitRefusesFilesThatWereNotGivenTheRightIds() {
        Table table = Tables.create(folder, Tables.IDS, BY_ID);
        WrittenFiles stale = Tables.write(table, row(2, "b"));
        append(table, Tables.write(table, row(1, "a")));

        assertThatThrownBy(() -> Tables.append(table, stale))
                .isInstanceOf(CommitConflictException.class)
                .hasMessageContaining("its columns were changed");
    }

    @Test
    void aRenameChangesNoFileAndDoesNotComeUndone() {
        Table table = Tables.create(folder, row(0, "a").schema(), BY_ID);
        WrittenFiles written = Tables.write(table, row(1, "a"));
        OtherEngine.rename(table, "a", "b");

        TableSnapshot after = append(table, written);

        assertThat(after.schema().names()).containsExactly("id", "b");
        assertThat(after.files()).isEqualTo(written.files());
        assertThat(KernelReader.read(folder)).containsExactly(List.of(1L, "a1"));
    }

    @Test
    void aDroppedColumnComesBackNeitherInTheTableNorInItsFiles() throws IOException {
        Table table = Tables.create(folder, row(0, "a").schema(), BY_ID);
        WrittenFiles written = Tables.write(table, row(1, "a"));
        OtherEngine.drop(table, "a");

        TableSnapshot after = append(table, written);

        assertThat(after.schema().names()).containsExactly("id");
        try (RowgroupFileReader file = TableReader.openFile(after, after.files().get(0))) {
            assertThat(file.wholeSchema()).isEqualTo(after.schema());
        }
    }

    @Test
    void valuesGoToTheColumnThatHasTakenADroppedOnesName() {
        Table table = Tables.create(folder, row(0, "a").schema(), BY_ID);
        WrittenFiles written = Tables.write(table, row(1, "a"));
        OtherEngine.drop(table, "a");
        OtherEngine.add(table, "a", "string");

        append(table, written);

        assertThat(KernelReader.read(folder)).containsExactly(List.of(1L, "a1"));
    }

    @Test
    void filesFromBeforeMappingGetIdsAndFollowARename() throws IOException {
        Table table = Tables.create(folder, row(0, "a").schema());
        WrittenFiles written = Tables.write(table, row(1, "a"));
        Tables.set(table, "delta.columnMapping.mode=name");
        OtherEngine.rename(table, "a", "b");

        TableSnapshot after = append(table, written);

        assertThat(after.schema().names()).containsExactly("id", "b");
        assertThat(KernelReader.read(folder)).containsExactly(List.of(1L, "a1"));
        try (RowgroupFileReader file = TableReader.openFile(after, after.files().get(0))) {
            assertThat(file.storedSchema())
                    .extracting(SchemaElement::getField_id)
                    .containsExactly(0, 1, 2);
        }
    }

    @Test
    void aCheckpointsFilesAreReadBackWithTheirIdsAndOutliveAFailedConversion() throws IOException {
        Table table = Tables.create(folder, row(0, "a").schema(), BY_ID);
        String stored = Tables.write(table, row(1, "a")).toJson().toString();
        OtherEngine.rename(table, "id", "key");
        OtherEngine.drop(table, "a");
        NewRows rows =
                NewRows.checkpointed(List.of(CheckedRows.of(WrittenFiles.fromJson(Json.parse(stored)), Map.of())));
        Tables.set(table, "delta.constraints.big=key > 1");
        assertThatThrownBy(() -> new Append(rows).commit(table)).hasMessageContaining("A constraint was added");
        assertThat(storedFiles()).isOne();
        Tables.set(table, "delta.constraints.big=");

        new Append(rows).commit(table);

        assertThat(table.snapshot().schema().names()).containsExactly("key");
        assertThat(KernelReader.read(folder)).containsExactly(List.of(1L));
        assertThat(storedFiles()).isOne();
    }

    @Test
    void convertedUpsertsAndDeletesFindTheirKeysAfterALostRace() {
        Table table = Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(Tables.IDS)
                        .withPrimaryKey(new PrimaryKey(List.of("id"), null))
                        .withSettings(Tables.settings(BY_ID)));
        KeyedTables.upsert(table, new KeyedMerger(), Tables.ids(1, 4));
        KeyedChanges changes;
        try (KeyedWriter writer = new KeyedWriter(table.snapshot(), WriteMode.STREAMING, new BufferPool(1 << 20))) {
            writer.write(row(1, "b"));
            writer.write(row(2, "b"), BitSet.valueOf(new long[] {1}));
            changes = writer.flush();
        }
        OtherEngine.add(table, "a", "string");
        AtomicBoolean raced = new AtomicBoolean();

        new Upsert(Tables.rows(table, List.of(changes)), new KeyedMerger()).commit(table, attempt -> {
            if (!raced.getAndSet(true)) {
                KeyedTables.upsert(table, new KeyedMerger(), row(3, "a"));
            }
            return Notes.NONE;
        });

        assertThat(KernelReader.read(folder)).containsExactlyInAnyOrder(asList(1L, null, "b1"), asList(3L, "a3", null));
    }

    @Test
    void aRewriteOutlivesARenameButNotTheReturnOfAColumnThatItLacks() {
        Table table = Tables.create(folder, row(0, "a").schema(), BY_ID);
        TableSnapshot whole = append(table, Tables.write(table, row(1, "a")));
        OtherEngine.drop(table, "a");
        Rewrite.Part lacking = KeyedTables.part(whole.files(), Tables.write(table, Tables.ids(1, 2)));
        new Restore(whole, false).commit(table);
        Rewrite.Part complete = KeyedTables.part(whole.files(), Tables.write(table, row(1, "a")));
        OtherEngine.rename(table, "a", "b");

        assertThat(new Rewrite(List.of(lacking)).commit(table).committed()).isFalse();
        assertThat(new Rewrite(List.of(complete)).commit(table).committed()).isTrue();
        assertThat(KernelReader.read(folder)).containsExactly(List.of(1L, "a1"));
    }

    private static StructVector row(long id, String column) {
        return Rows.of(StructType.of(nullable("id", LONG), nullable(column, STRING)), List.of(id, column + id));
    }

    private static TableSnapshot append(Table table, WrittenFiles files) {
        return new Append(Tables.rows(table, files)).commit(table).snapshot();
    }

    private long storedFiles() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(Files::isRegularFile).count();
        }
    }
}
