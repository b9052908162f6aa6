package io.alluvium.internal.table.write;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.FLOAT;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.testing.KernelReader;
import io.alluvium.internal.table.testing.Tables;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogStatisticsTest {
    @TempDir
    Path folder;

    @Test
    void specialDoublesNeverHideARow() {
        assertThat(append(DOUBLE, 1.0, Double.NaN, 300.0).path("maxValues")).isEmpty();
        assertThat(append(DOUBLE, Double.POSITIVE_INFINITY).path("maxValues")).isEmpty();
        append(DOUBLE, -0.0);
        append(DOUBLE, 5.0);

        assertThat(scan(">", Literal.ofDouble(1000)))
                .contains(Double.NaN, Double.POSITIVE_INFINITY)
                .doesNotContain(5.0);
        assertThat(scan("=", Literal.ofDouble(0))).contains(-0.0).doesNotContain(5.0);
    }

    @Test
    void aTimestampsBoundsAreRoundedOutwardsToMilliseconds() {
        Instant time = Instant.parse("2026-03-01T10:00:00.000900Z");

        JsonNode statistics = append(TIMESTAMP, time);

        assertThat(statistics.at("/minValues/v").asText()).isEqualTo("2026-03-01T10:00:00.000Z");
        assertThat(statistics.at("/maxValues/v").asText()).isEqualTo("2026-03-01T10:00:00.001Z");
        assertThat(statistics.path("tightBounds").asBoolean(true)).isFalse();
        assertThat(append(TIMESTAMP, Instant.EPOCH).has("tightBounds")).isFalse();
        assertThat(scan(">", Literal.ofTimestamp(Values.micros(time) - 400))).containsExactly(time);
    }

    @Test
    void stringBoundsHoldInByteOrderAndStaySmall() {
        for (List<String> values : List.of(
                List.of("a".repeat(32) + "😀"),
                List.of("a".repeat(62) + "😀😀"),
                List.of("\uFFFD", "😀"),
                List.of("z".repeat(1 << 20)))) {
            assertThat(append(STRING, values.toArray()).toString()).hasSizeLessThan(300);
            for (String value : values) {
                assertThat(scan("=", Literal.ofString(value))).contains(value);
            }
        }
        assertThat(scan("=", Literal.ofString("m"))).isEmpty();
    }

    @Test
    void aFloatsBoundStillHoldsOnceItsColumnIsADouble() {
        assertThat(append(FLOAT, 0.1f).at("/maxValues/v").asDouble()).isEqualTo((double) 0.1f);
    }

    @Test
    void aDecimalsBoundKeepsEveryDigit() {
        BigDecimal value = new BigDecimal("12345678901234567890.123456789012345678");

        assertThat(append(new DecimalType(38, 18), value).at("/maxValues/v").decimalValue())
                .isEqualTo(value);
    }

    @Test
    void theFirst32ColumnsOrTheNamedOnesGetStatistics() {
        StructType wide = new StructType(IntStream.range(0, 40)
                .mapToObj(index -> Field.nullable("c" + index, INTEGER))
                .toList());
        Table table = Tables.create(folder, wide);
        StructVector row = Rows.of(wide, Collections.nCopies(40, 1));

        assertThat(Json.parse(Tables.write(table, row).files().get(0).statistics())
                        .path("minValues"))
                .hasSize(32);
        assertThatThrownBy(() -> Tables.set(table, "stats-columns=c3,cc39"))
                .hasMessageContaining("names cc39", "Did you mean c39?");
        Tables.set(table, "stats-columns=C3, c39");
        assertThat(Json.parse(Tables.write(table, row).files().get(0).statistics())
                        .path("minValues"))
                .hasToString("{\"c3\":1,\"c39\":1}");
    }

    private JsonNode append(DataType type, Object... values) {
        StructType schema = StructType.of(nullable("v", type));
        StructVector rows = Rows.of(schema, Stream.of(values).map(List::of).toArray(List<?>[]::new));
        List<DataFile> files =
                Tables.append(Tables.create(folder, schema), rows).files();
        return Json.parse(files.get(files.size() - 1).statistics());
    }

    private List<Object> scan(String operator, Literal literal) {
        return KernelReader.read(folder, new Predicate(operator, new Column("v"), literal)).stream()
                .map(row -> row.get(0))
                .toList();
    }
}
