package io.alluvium.internal.deltalog;

import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionTest {
    @ParameterizedTest
    @CsvSource({
        "BOOLEAN, true",
        "BYTE, -128",
        "SHORT, 7",
        "INTEGER, -1",
        "LONG, 9007199254740993",
        "FLOAT, NaN",
        "DOUBLE, -Infinity",
        "STRING, a b",
        "BINARY, bytes",
        "DATE, 2026-03-01",
        "TIMESTAMP, 1969-12-31T23:59:59.999999Z",
        "TIMESTAMP_NTZ, 2026-03-01 12:00:00.000001"
    })
    void aValueIsSpeltAsItWasRead(PrimitiveType type, String text) {
        assertThat(PartitionValues.format(PartitionValues.parse(type, text))).isEqualTo(text);
    }

    @Test
    void otherEnginesSpellingsAreRead() {
        assertThat(PartitionValues.parse(DOUBLE, "-inf")).isEqualTo(Double.NEGATIVE_INFINITY);
        assertThat(PartitionValues.format(PartitionValues.parse(new DecimalType(12, 9), "1E-8")))
                .isEqualTo("0.000000010");
        assertThat(PartitionValues.parse(TIMESTAMP, "2026-03-01 12:00:00", ZoneOffset.ofHours(2)))
                .isEqualTo(Instant.parse("2026-03-01T10:00:00Z"));
        assertThat(PartitionValues.parse(TIMESTAMP, "2026-03-01", ZoneOffset.UTC))
                .isEqualTo(Instant.parse("2026-03-01T00:00:00Z"));
    }

    @Test
    void aValueThatItsTypeCannotHoldIsNamed() {
        assertThatThrownBy(() -> PartitionValues.parse(new DecimalType(5, 1), "1.25"))
                .hasMessageContaining("'1.25' is not a valid decimal(5,1)");
    }

    @Test
    void anEmptyValueIsNullAndAFoldersNameIsCutBetweenEscapes() {
        Partition partition = new Partition(Map.of("none", "", "long", "x" + "/".repeat(100)));

        assertThat(partition.folder(List.of("NONE", "long")))
                .isEqualTo("NONE=__HIVE_DEFAULT_PARTITION__/long=x" + "%2F".repeat(83) + "/");
        assertThat(new Partition(Map.of("key", "x" + "/".repeat(100))).folder(List.of("key")))
                .endsWith("%2F/");
    }
}
