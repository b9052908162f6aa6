package io.alluvium.internal.cli.query;

import static io.alluvium.internal.cli.query.Querying.rows;
import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.testing.OtherEngine;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MappedTableTest {
    private static final StructType POINT = StructType.of(nullable("x", LONG), nullable("y", LONG));
    private static final StructType SCHEMA = StructType.of(
            nullable("note", STRING), nullable("id", LONG), nullable("points", new MapType(STRING, POINT, true)));
    private static final String SELECT = "SELECT id, note, points['k'].x, points['k'].y FROM t ORDER BY id";

    @TempDir
    private Path folder;

    @ParameterizedTest(name = "remote: {0}")
    @ValueSource(booleans = {true, false})
    void aQueryFindsSwappedFieldsAndNoValueOfADroppedColumn(boolean remote) {
        Path place = folder.resolve("table");
        Table table = create(remote ? FaultyStorage.at(place).location() : TableLocation.of(place), "id");
        append(table, 1);
        OtherEngine.rename(table, "points.x", "z");
        OtherEngine.rename(table, "points.y", "x");
        OtherEngine.rename(table, "points.z", "y");
        OtherEngine.drop(table, "note");
        append(table, 2);

        assertThat(rows(table, SELECT, "--cache-dir", folder.resolve("cache")))
                .containsExactly("1,,20,10", "2,n2,10,20");
    }

    @Test
    void packingGivesOldRowgroupsIdsAndLeavesDroppedColumnsBehind() throws IOException {
        Table table = create(TableLocation.of(folder), "none");
        append(table, 1);
        Tables.set(table, "delta.columnMapping.mode=name");
        append(table, 2);
        OtherEngine.drop(table, "note");
        append(table, 3);
        append(table, 4);

        assertThat(Cli.run("optimize", folder, "--json").column("step")).containsExactly("pack", "pack");

        assertThat(rows(table, SELECT)).containsExactly("1,,10,20", "2,,10,20", "3,n3,10,20", "4,n4,10,20");
        TableSnapshot packed = table.snapshot();
        for (var file : packed.files()) {
            try (RowgroupFileReader reader = TableReader.openFile(packed, file)) {
                assertThat(packed.schema().fields())
                        .containsAll(reader.wholeSchema().fields());
                assertThat(reader.storedSchema().get(1).getField_id()).isEqualTo(2);
            }
        }
    }

    private static Table create(TableLocation location, String mode) {
        return Tables.create(
                location,
                TableDefinition.of(SCHEMA)
                        .withSettings(Tables.settings("delta.columnMapping.mode=" + mode, "rowgroup.max-rows=1")));
    }

    private static void append(Table table, long id) {
        Tables.append(table, Rows.of(SCHEMA, List.of("n" + id, id, Map.of("k", List.of(10L, 20L)))));
    }
}
