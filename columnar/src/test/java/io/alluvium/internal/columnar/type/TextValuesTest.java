package io.alluvium.internal.columnar.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextValuesTest {
    @ParameterizedTest
    @CsvSource({
        "9, 11",
        "-10, -9.5",
        "99.5, 1E+2",
        "2024-05-17T09:30:00Z, 2024-05-17T09:30:00.0000001Z",
        "2024-05-17T11:00:00+02:00, 2024-05-17T09:30:00Z",
        "2024-05-17 11:00:00+02, 2024-05-17 09:30:00 UTC",
        "2024-05-17T14:00:00+0530, 2024-05-17T09:30:00",
        "9999-12-31Z, +10000-01-01Z",
        "09:30:00Z, 09:30:00.5Z",
        "0001E5, 000200",
        "00000027:00000758:0005, 00000027:00000758:000A",
        "2024-02-30, 2024-03-01",
        "10, 9a"
    })
    void numbersAndTimesAreOrderedByValueAndTheRestAsText(String lower, String higher) {
        assertThat(compare(lower, higher)).isNegative();
        assertThat(compare(higher, lower)).isPositive();
    }

    @ParameterizedTest
    @CsvSource({
        "decimal-text, 1.0, 1.00, true",
        "decimal-text, 0, -0.000, true",
        "decimal-text, 100, 1.0E2, true",
        "decimal-text, 100, 10.0, false",
        "decimal-text, NaN, nan, false",
        "time-text, 09:30:00Z, 11:30:00.000+02:00, true",
        "time-text, 2024-05-17T09:30:00Z, 2024-05-17T09:30:00.0000001Z, false",
        "time-text, 00:00:01, 1, false"
    })
    void spellingsOfOneValueHaveTheSameCanonicalBytes(String unit, String first, String second, boolean same) {
        assertThat(canonical(unit, first).equals(canonical(unit, second))).isEqualTo(same);
    }

    private static String canonical(String unit, String text) {
        return new String(TextValues.canonical(new Unit(unit), text.getBytes(UTF_8), 0, text.length()), UTF_8);
    }

    private static int compare(String left, String right) {
        return TextValues.compare(left.getBytes(UTF_8), 0, left.length(), right.getBytes(UTF_8), 0, right.length());
    }
}
