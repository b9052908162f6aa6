package io.alluvium.internal.table;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.ColumnIds;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.deltalog.Protocol;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.changes.ChangeFeed;
import io.alluvium.internal.table.commit.Restore;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.testing.KernelReader;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.OtherEngine;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import org.apache.parquet.format.SchemaElement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnMappingTest {
    private static final String MODE = "delta.columnMapping.mode";
    private static final String LAST_ID = "delta.columnMapping.maxColumnId";
    private static final StructType NOTES = StructType.of(nullable("id", LONG), nullable("note", STRING));
    private static final StructType MORE = StructType.of(nullable("id", LONG), nullable("more", STRING));

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    void aNewTableNumbersItsColumnsAndKernelReadsThem(String mode) {
        Table table = Tables.create(folder, NOTES, MODE + "=" + mode);
        Tables.append(table, Rows.of(NOTES, List.of(1L, "a")));

        TableSnapshot grown = Tables.append(table, Rows.of(MORE, List.of(2L, "b")));

        assertThat(grown.protocol()).isEqualTo(new Protocol(2, 5, Set.of(), Set.of()));
        assertThat(grown.schema().fields())
                .extracting(field -> field.id().number())
                .containsExactly(1, 2, 3);
        assertThat(grown.schema().physical().names().toString()).matches("\\[id, note, col-[-0-9a-f]{36}]");
        assertThat(grown.properties()).containsEntry(LAST_ID, "3");
        assertThat(KernelReader.read(folder))
                .containsExactlyInAnyOrder(asList(1L, "a", null), asList(2L, null, "b"))
                .containsExactlyInAnyOrderElementsOf(Tables.read(grown));
    }

    @Test
    void elementsKeysAndValuesHaveIdsUnderTheNearestField() {
        StructType point = StructType.of(nullable("xs", new ArrayType(LONG, true)));
        StructType schema = StructType.of(nullable("m", new MapType(STRING, new ArrayType(point, true), true)));

        TableSnapshot created = Tables.create(folder, schema, MODE + "=id").snapshot();

        assertThat(created.schemaJson().findValues("delta.columnMapping.nested.ids"))
                .containsExactlyInAnyOrder(
                        Json.parse("{\"m.key\":2,\"m.value\":3,\"m.value.element\":4}"),
                        Json.parse("{\"xs.element\":6}"));
        assertThat(created.properties()).containsEntry(LAST_ID, "6");
    }

    @Test
    void aTableThatIsNotAskedHasNoIdsAnywhere() throws IOException {
        TableSnapshot plain = Tables.append(Tables.create(folder, NOTES), Rows.of(MORE, List.of(1L, "a")));

        assertThat(plain.protocol()).isEqualTo(Protocol.PLAIN);
        assertThat(plain.state().metadata().toJson().toString()).doesNotContain("columnMapping");
        try (RowgroupFileReader file = TableReader.openFile(plain, plain.files().get(0))) {
            assertThat(file.storedSchema()).noneMatch(SchemaElement::isSetField_id);
        }
    }

    @Test
    void namesThatSparkAllowsOnlyWithMappingTurnItOnForANewTable() {
        StructType odd = StructType.of(
                nullable("order id", LONG),
                nullable("placed (UTC)", TIMESTAMP),
                nullable("a=b", STRING),
                nullable("a_x3Db", STRING));
        Table table = Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(odd)
                        .withPartitioning(Partitioning.parse("day(`placed (UTC)`)"))
                        .withPrimaryKey(new PrimaryKey(List.of("order id"), null)));

        TableSnapshot filled =
                KeyedTables.upsert(table, new KeyedMerger(), Rows.of(odd, List.of(1L, Instant.EPOCH, "x", "y")));

        assertThat(filled.protocol().readerFeatures()).containsExactly("columnMapping", "deletionVectors");
        assertThat(filled.schema().physical().names())
                .containsExactly("order_x20id", "placed_x20_x28UTC_x29", "a=b", "a_x3Db", "placed_x20_x28UTC_x29_day");
        assertThat(KernelReader.read(folder)).containsExactly(List.of(1L, Instant.EPOCH, "x", "y", LocalDate.EPOCH));
        assertThat(Tables.create(folder.resolve("plain"), odd, MODE + "=none")
                        .snapshot()
                        .protocol())
                .isEqualTo(Protocol.PLAIN);
    }

    @Test
    void anExistingTableKeepsItsFilesWhenItBeginsToMap() {
        Table table = Tables.create(folder, NOTES);
        Tables.append(table, Rows.of(NOTES, List.of(1L, "a")));

        Tables.set(table, MODE + "=name");
        OtherEngine.rename(table, "note", "remark");

        assertThat(table.snapshot().schema().physical().names()).containsExactly("id", "note");
        assertThat(Tables.read(table.snapshot()))
                .containsExactly(List.of(1L, "a"))
                .isEqualTo(KernelReader.read(folder));
        assertThat(table.snapshot(1).schema()).isEqualTo(NOTES);
    }

    @ParameterizedTest
    @CsvSource({"none,id", "name,id", "id,name", "name,none", "id,''"})
    void noOtherChangeOfTheModeIsMade(String from, String to) {
        Table table = Tables.create(folder, NOTES, MODE + "=" + from);

        assertThatThrownBy(() -> Tables.set(table, MODE + "=" + to))
                .hasMessageContainingAll(
                        "is " + from + ", and an existing table can only go from none to name", "--from-table");
        assertThat(table.snapshot().version()).isZero();
    }

    @Test
    void theLastIdCannotBeRemoved() {
        Table table = Tables.create(folder, NOTES, MODE + "=name");
        OtherEngine.drop(table, "note");

        Tables.set(table, LAST_ID + "=");

        assertThat(table.snapshot().properties()).containsEntry(LAST_ID, "2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    void aColumnThatIsAddedAgainIsAnotherOne(String mode) {
        Table table = Tables.create(folder, NOTES, MODE + "=" + mode);
        Tables.append(table, Rows.of(NOTES, List.of(1L, "old")));
        OtherEngine.drop(table, "note");

        TableSnapshot again = Tables.append(table, Rows.of(NOTES, List.of(2L, "new")));

        assertThat(again.schema().field(1).id().number()).isEqualTo(3);
        assertThat(Tables.read(again)).containsExactly(asList(1L, null), List.of(2L, "new"));
        assertThat(KernelReader.read(folder)).containsExactlyInAnyOrderElementsOf(Tables.read(again));
    }

    @Test
    void anIdIsNotGivenAgainAfterARestore() {
        Table table = Tables.create(folder, NOTES, MODE + "=id");
        TableSnapshot withMore = Tables.append(table, Rows.of(MORE, List.of(1L, "a")));

        new Restore(table.snapshot(0), false).commit(table);
        TableSnapshot again = Tables.append(table, Rows.of(MORE, List.of(2L, "b")));
        TableSnapshot back = new Restore(withMore, false).commit(table).snapshot();

        assertThat(again.schema().field(2).id().number()).isEqualTo(4);
        assertThat(back.schema()).isEqualTo(withMore.schema());
        assertThat(back.properties()).containsEntry(LAST_ID, "4");
    }

    @Test
    void aVersionFromBeforeMappingIsRestoredWithTheIdsThatItsColumnsHaveGot() {
        StructType three = StructType.of(nullable("id", LONG), nullable("note", STRING), nullable("more", STRING));
        Table table = Tables.create(folder, three);
        TableSnapshot plain = Tables.append(table, Rows.of(three, List.of(1L, "a", "b")));
        Tables.set(table, MODE + "=name");
        OtherEngine.rename(table, "note", "remark");
        OtherEngine.drop(table, "more");

        TableSnapshot restored = new Restore(plain, false).commit(table).snapshot();

        assertThat(restored.schema().withoutIds()).isEqualTo(three);
        assertThat(restored.schema().fields())
                .extracting(field -> field.id().number())
                .containsExactly(1, 2, 4);
        assertThat(KernelReader.read(folder)).containsExactly(List.of(1L, "a", "b"));
    }

    @Test
    void aMappedVersionIsRestoredWithItsModeAfterAnotherEngineHasRemovedThat() {
        Table table = Tables.create(folder, NOTES, MODE + "=id", "delta.enableChangeDataFeed=true");
        TableSnapshot mapped = Tables.append(table, Rows.of(MORE, List.of(1L, "a")));
        removeMapping(table);
        assertThat(table.snapshot().schema().hasIds()).isFalse();
        assertThatThrownBy(() -> ChangeFeed.open(table, 0, 2))
                .hasMessageContainingAll("stopped mapping", "up to version 1", "from version 2");
        try (ChangeFeed before = ChangeFeed.open(table, 0, 1);
                ChangeFeed after = ChangeFeed.open(table, 2, 2)) {
            assertThat(Rows.toList(before.next()).get(0)).startsWith(1L, null, "a");
            assertThat(after.next()).isNull();
        }

        TableSnapshot restored = new Restore(mapped, false).commit(table).snapshot();

        assertThat(restored.properties()).containsEntry(MODE, "id").containsEntry(LAST_ID, "3");
        assertThat(KernelReader.read(folder)).containsExactly(asList(1L, null, "a"));
    }

    @Test
    void aMappedVersionIsRestoredOnlyOnceTheDroppedFeatureIsAskedForAgain() throws IOException {
        Table table = Tables.create(folder, NOTES, MODE + "=name");
        TableSnapshot mapped = Tables.append(table, Rows.of(NOTES, List.of(1L, "a")));
        removeMapping(table);
        Files.writeString(folder.resolve(DeltaLog.commitPath(3)), "{\"protocol\":" + Protocol.PLAIN.toJson() + "}");
        assertThatThrownBy(() -> new Restore(mapped, false).commit(table))
                .hasMessageContaining("delta.feature.columnMapping=supported");

        Tables.set(table, "delta.feature.columnMapping=supported");

        assertThat(new Restore(mapped, false).commit(table).snapshot().schema()).isEqualTo(mapped.schema());
    }

    @Test
    void aVoidColumnKeepsItsIdWhenValuesArrive() {
        Table table = Tables.create(folder, Tables.IDS, MODE + "=id");
        OtherEngine.add(table, "more", "void");
        OtherEngine.add(table, "note", "string");

        TableSnapshot filled = Tables.append(table, Rows.of(MORE, List.of(1L, "a")));

        assertThat(filled.properties()).containsEntry(LAST_ID, "3");
        assertThat(KernelReader.read(folder)).containsExactly(asList(1L, "a", null));
    }

    private static void removeMapping(Table table) {
        OtherEngine.alter(table, (metadata, schema) -> {
            metadata.withObjectProperty("configuration").remove(List.of(MODE, LAST_ID));
            ColumnIds.removeAll(schema);
        });
    }
}
