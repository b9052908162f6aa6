package io.alluvium.internal.columnar.vector;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.RandomRows;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.StructType;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ConformTest {
    @Test
    void rowsOfOlderAndNewerSchemasShareOneBuffer() {
        StructType older =
                StructType.of(nullable("m", new MapType(STRING, StructType.of(nullable("n", INTEGER)), true)));
        StructType grown = StructType.of(nullable("n", LONG), nullable("unit", STRING));
        StructType newer = StructType.of(nullable("m", new MapType(STRING, grown, true)), nullable("note", STRING));
        StructVector olderRows = Rows.of(older, List.of(Map.of("a", List.of(1))), asList((Object) null));
        StructVector buffer = new StructVector(older);

        buffer.appendRange(olderRows, 0, 2);
        buffer = Conform.to(newer, buffer);
        buffer.appendRange(Rows.of(newer, List.of(Map.of("b", List.of(2L, "kg")), "new")), 0, 1);
        buffer.appendSelected(Conform.to(newer, olderRows), new int[] {1, 0}, 1, 2);

        assertThat(Rows.toList(buffer))
                .containsExactly(
                        asList(Map.of("a", asList(1L, null)), null),
                        asList(null, null),
                        asList(Map.of("b", asList(2L, "kg")), "new"),
                        asList(Map.of("a", asList(1L, null)), null));
    }

    @Test
    void clearingKeepsTheMemory() {
        StructVector buffer = new StructVector(RandomRows.ALL_TYPES);
        long empty = buffer.retainedBytes();
        buffer.appendRange(RandomRows.rows(new Random(12), RandomRows.ALL_TYPES, 1000), 0, 1000);
        long full = buffer.retainedBytes();

        buffer.clear();

        assertThat(buffer.usedBytes(0, buffer.size())).isZero();
        assertThat(buffer.retainedBytes()).isEqualTo(full).isGreaterThan(empty);
    }
}
