package io.alluvium.internal.table.rows;

import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.rows.RowChecks.Violation;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowChecksTest {
    @TempDir
    Path folder;

    @Test
    void aCheckIsBrokenByFalseAndByNull() {
        RowChecks checks = RowChecks.of(Tables.create(folder, Tables.IDS, "delta.constraints.positive=id > 0")
                .snapshot());
        String reason = "the row breaks the constraint positive: CHECK (id > 0)";
        assertThat(checks.violations(Rows.of(Tables.IDS, List.of(1L), List.of(0L), singletonList(null))))
                .containsExactly(new Violation(1, reason), new Violation(2, reason));
    }

    @Test
    void notNullHoldsAtAnyDepthWhereTheParentIsPresent() {
        StructType item = StructType.of(new Field("sku", LONG, false));
        StructType schema = StructType.of(
                new Field("id", LONG, false),
                Field.nullable("main", item),
                Field.nullable("items", new ArrayType(item, false)));
        List<String> found = new ArrayList<>();
        RequiredValues.findMissing(
                schema,
                Rows.of(
                        schema,
                        asList(1L, null, List.of()),
                        asList(null, singletonList(null), null),
                        asList(3L, List.of(1L), asList(List.of(1L), singletonList(null))),
                        asList(4L, null, singletonList(null))),
                (path, row) -> found.add(row + " " + path));
        assertThat(found).containsExactlyInAnyOrder("1 id", "1 main.sku", "2 items.element.sku", "3 items.element");
    }

    @Test
    void aPrimaryKeyIsNotNull() {
        TableDefinition keyed = TableDefinition.of(Tables.IDS).withPrimaryKey(new PrimaryKey(List.of("id"), null));
        RowChecks checks =
                RowChecks.of(Tables.create(TableLocation.of(folder), keyed).snapshot());
        assertThat(checks.violations(Rows.of(Tables.IDS, List.of(1L), singletonList(null))))
                .containsExactly(new Violation(1, "id is null, but the table has it NOT NULL"));
    }

    @Test
    void aRequiredColumnThatTheRowsLackIsNull() {
        List<Integer> found = new ArrayList<>();
        RequiredValues.findMissing(
                StructType.of(new Field("key", LONG, false)), Tables.ids(0, 2), (path, row) -> found.add(row));
        assertThat(found).containsExactly(0, 1);
    }

    @Test
    void aConstraintThatExistingRowsBreakIsNotAdded() {
        Table table = Tables.create(folder, Tables.IDS);
        Tables.append(table, Tables.ids(0, 10));
        assertThatThrownBy(() -> Tables.set(table, "delta.constraints.small=id < 7"))
                .hasMessageContaining("(id < 7) is false or null for 3 of its rows");
        assertThatThrownBy(() -> Tables.set(table, "delta.constraints.small=idd < 70"))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("delta.constraints.small", "Did you mean id?");
        assertThat(table.snapshot().constraints()).isEmpty();

        Tables.set(table, "delta.constraints.small=id * 2 < 70");
        assertThat(table.snapshot().constraints()).containsKey("small");
    }

    @Test
    void rowsThatArriveWhileAConstraintIsAddedAreCheckedToo() {
        Table table = Tables.create(folder, Tables.IDS);
        assertThatThrownBy(() -> Alter.settings(Map.of("delta.constraints.small", "id < 9"))
                        .commit(table, attempt -> {
                            if (attempt.snapshot().liveRows() == 0) {
                                Tables.append(table, Tables.ids(0, 10));
                            }
                            return Notes.NONE;
                        }))
                .hasMessageContaining("for 1 of its rows");
    }
}
