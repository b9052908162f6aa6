package io.alluvium.internal.sink.rows;

import static io.alluvium.flink.testing.Ids.rowType;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.messages.BadMessageException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowDataFormatTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            t TIME(3)                       | Column t is TIME(3), but Delta has no such type
            t TIMESTAMP(9)                  | Column t is TIMESTAMP(9), but Delta keeps microseconds
            r ROW<t TIMESTAMP_LTZ(7)>       | Column r.t is TIMESTAMP_LTZ(7), but Delta keeps microseconds
            t TIMESTAMP(3) WITH TIME ZONE   | Column t is TIMESTAMP(3) WITH TIME ZONE, but Delta has no such type
            a ARRAY<INTERVAL MONTH>         | Column a.element is INTERVAL MONTH
            m MAP<INT, VARIANT>             | Column m.value is VARIANT
            r ROW<>                         | Column r is ROW<>, but Parquet cannot store a row without fields
            r ROW<id INT, ID INT>           | Two columns are named r.ID
            """)
    void aTypeThatDeltaCannotHoldIsRefusedByItsColumn(String column, String message) {
        assertThatThrownBy(() -> new RowDataFormat(rowType(column)).schema())
                .isInstanceOf(UsageException.class)
                .hasMessageStartingWith(message);
    }

    @Test
    void aValueThatWouldBeAlteredIsRefusedByItsColumn() {
        assertRefused("TIMESTAMP(6)", TimestampData.fromEpochMillis(0, 1), "digits below a microsecond");
        assertRefused("TIMESTAMP_LTZ(3)", TimestampData.fromEpochMillis(Long.MAX_VALUE), "outside the range");
        assertRefused("DECIMAL(5,1)", DecimalData.fromUnscaledLong(125, 5, 2), "1.25 does not fit decimal(5,1)");
        assertRefused("DECIMAL(2,0)", DecimalData.fromUnscaledLong(125, 5, 0), "125 does not fit decimal(2,0)");
        assertRefused("STRING", StringData.fromBytes(new byte[] {(byte) 0xff}), "not valid UTF-8");
        assertRefused("MAP<INT, INT>", new GenericMapData(Collections.singletonMap(null, 1)), "null key");
        assertRefused("STRING", "a Java string", "not of the class that RowData prescribes for STRING");
        assertRefused("ROW<a INT>", GenericRowData.of(1, 2), "has 2 fields, but its type has 1");
    }

    @Property(tries = 200, seed = "6")
    void genericAndBinaryRowsGiveTheSameExactValuesAndTheSameHash(
            @ForAll long unscaled,
            @ForAll @IntRange(min = 19, max = 38) int precision,
            @ForAll @LongRange(min = -100_000_000_000L, max = 100_000_000_000L) long seconds,
            @ForAll @IntRange(max = 999_999) int micros,
            @ForAll String text,
            @ForAll byte[] bytes)
            throws Exception {
        RowType type = rowType("d DECIMAL(" + precision + ",4), t TIMESTAMP_LTZ(6), s STRING, b BYTES");
        RowDataFormat format = new RowDataFormat(type);
        BigDecimal number = BigDecimal.valueOf(unscaled, 4);
        Instant time = Instant.ofEpochSecond(seconds, micros * 1000L);
        RowData generic = GenericRowData.of(
                DecimalData.fromBigDecimal(number, precision, 4),
                TimestampData.fromInstant(time),
                StringData.fromString(text),
                bytes);
        RowData binary = new RowDataSerializer(type).toBinaryRow(generic);
        RowFormat.Batch<RowData> batch = format.newBatch(StructType.of());

        batch.append(generic);
        batch.append(binary);

        assertThat(Rows.toList(batch.rows()))
                .hasSize(2)
                .allSatisfy(row -> assertThat(row).startsWith(number, time, text));
        var hash = format.hashOf(List.of("d", "t", "s", "b"));
        assertThat(hash.getKey(generic)).isEqualTo(hash.getKey(binary));
    }

    private static void assertRefused(String type, Object value, String message) {
        assertThatThrownBy(() -> new RowDataFormat(rowType("c " + type))
                        .newBatch(StructType.of())
                        .append(GenericRowData.of(value)))
                .isInstanceOf(BadMessageException.class)
                .hasMessageStartingWith("Field c: ")
                .hasMessageContaining(message);
    }
}
