package io.alluvium.internal.table.keyed;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values that a column can hold in several spellings. */
class TextValuesInKeysTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "9, 11",
        "-10, -9.5",
        "2026-03-01T09:30:00Z, 2026-03-01T09:30:00.5Z",
        "2026-03-01T10:00:00+02:00, 2026-03-01T09:00:00Z",
        "0001E5, 000200"
    })
    void theHigherSequenceValueWinsWithinACommitAndAcrossCommits(String lower, String higher) {
        Table table = create();
        KeyedMerger merger = new KeyedMerger();

        KeyedTables.upsert(
                table,
                merger,
                rows(Unit.NONE, "a", lower, "a", higher, "b", higher, "b", lower, "c", lower, "d", higher));
        KeyedTables.upsert(table, merger, rows(Unit.NONE, "c", higher, "d", lower));

        assertThat(Tables.read(table.snapshot()))
                .extracting(row -> row.get(1))
                .containsExactly(higher, higher, higher, higher);
    }

    @ParameterizedTest
    @CsvSource({
        "decimal-text, 1.50, 1.5, 1.500, 0",
        "decimal-text, 100, 1.0E+2, 100.0, 1000000",
        "time-text, 2026-03-01T09:00:00Z, 2026-03-01T11:00:00+02:00, 2026-03-01T09:00:00.000Z, 0"
    })
    void everySpellingOfAKeyIsOneKeyOnceItsColumnIsKnownToHoldValues(
            String unit, String stored, String second, String third, long heap) {
        Table table = Table.open(create().location(), new MemoryBudget(heap));
        KeyedMerger merger = new KeyedMerger();
        KeyedTables.upsert(table, merger, rows(Unit.NONE, stored, "1"));
        KeyedTables.upsert(table, merger, rows(Unit.NONE, second, "1"));
        assertThat(table.snapshot().liveRows()).isEqualTo(2);

        KeyedTables.upsert(table, merger, rows(new Unit(unit), second, "2", third, "3"));

        assertThat(Tables.read(table.snapshot())).containsExactly(List.of(third, "3"));
    }

    @ParameterizedTest
    @CsvSource({"until, 0", "until, 1000000", "id until, 1000000"})
    void theStandInForInfinityThatATableHoldsEqualsInfinityInAKeyAndASequence(String key, long heap) {
        StructType schema =
                StructType.of(nullable("id", LONG), nullable("until", TIMESTAMP), nullable("at", TIMESTAMP));
        Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(schema).withPrimaryKey(new PrimaryKey(List.of(key.split(" ", -1)), "at")));
        Table table = Table.open(TableLocation.of(folder), new MemoryBudget(heap));
        KeyedMerger merger = new KeyedMerger();
        Instant standIn = Values.instant(Long.MAX_VALUE);
        Instant infinity = Instant.parse("9999-12-31T23:59:59.999999Z");

        KeyedTables.upsert(table, merger, Rows.of(schema, List.of(1L, standIn, standIn)));
        KeyedTables.upsert(table, merger, Rows.of(schema, List.of(1L, infinity, infinity)));

        assertThat(Tables.read(table.snapshot())).containsExactly(List.of(1L, infinity, infinity));
    }

    private Table create() {
        return Tables.create(
                TableLocation.of(folder),
                new TableDefinition(
                        rows(Unit.NONE).schema(),
                        Partitioning.parse(""),
                        new PrimaryKey(List.of("id"), "version"),
                        Tables.settings()));
    }

    private static StructVector rows(Unit keyUnit, String... pairs) {
        StructVector rows =
                new StructVector(StructType.of(nullable("id", STRING).withUnit(keyUnit), nullable("version", STRING)));
        for (int index = 0; index < pairs.length; index += 2) {
            Values.append(rows, List.of(pairs[index], pairs[index + 1]));
        }
        return rows;
    }
}
