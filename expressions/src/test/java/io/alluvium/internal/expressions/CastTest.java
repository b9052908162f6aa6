package io.alluvium.internal.expressions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.errors.UsageException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CastTest {
    @ParameterizedTest(name = "{0} is {1}")
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            CAST(x AS INT);                       2
            CAST(-x AS BIGINT);                   -2
            CAST(nan AS INT);                     NULL
            CAST(big AS INT);                     NULL
            CAST(n * 100 AS TINYINT);             NULL
            CAST(n AS SMALLINT);                  -7
            CAST(price AS DECIMAL(3,1));          20.0
            CAST(price AS DECIMAL(2,1));          NULL
            CAST(price AS DECIMAL);               20
            CAST(n AS BOOLEAN);                   TRUE
            CAST(n > 0 AS INT);                   0
            CAST(price AS STRING);                '19.95'
            CAST(ts AS STRING);                   '1969-12-31 23:58:57.0009'
            CAST(ts AS DATE);                     DATE '1969-12-31'
            CAST(day AS TIMESTAMP_NTZ);           TIMESTAMP_NTZ '2024-02-29 00:00:00'
            CAST(tags[0] AS BINARY);              X'61'
            TRY_CAST(name AS DOUBLE);             NULL
            n::STRING;                            '-7'
            big + 1;                              NULL
            price + n;                            12.95
            price / 0;                            NULL
            day - INTERVAL 1 YEAR;                DATE '2023-02-28'
            ts + INTERVAL 63 SECONDS;             TIMESTAMP '1970-01-01 00:00:00.0009Z'
            """)
    void aValueThatDoesNotFitIsNull(String expression, String value) {
        assertThat(Evaluated.same(expression, value)).isTrue();
    }

    @ParameterizedTest(name = "''{0}'' as {1} is {2}")
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            ~ 12 ~;                    INT;          12
            1.5;                       INT;          NULL
            1e2;                       DOUBLE;       100
            -inf;                      DOUBLE;       '-Infinity'
            1e999999999;               DECIMAL(9,2); NULL
            0.005;                     DECIMAL(9,2); 0.01
            Yes;                       BOOLEAN;      TRUE
            maybe;                     BOOLEAN;      NULL
            2024;                      DATE;         DATE '2024-01-01'
            2024-2-30;                 DATE;         NULL
            2024-03-01T00:30:00+01:00; TIMESTAMP;    TIMESTAMP '2024-02-29 23:30:00Z'
            """)
    void textIsReadAsTheType(String text, String type, String value) {
        assertThat(Evaluated.holds("CAST(v AS " + type + ") <=> " + value, PrimitiveType.STRING, text))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            CAST(ts AS BIGINT);   a value of type timestamp cannot be used as long
            CAST(n AS DATE);      a value of type integer cannot be used as date
            CAST(tags AS STRING); a value of type array<string> cannot be used as string
            CAST(n AS DECIMAL(39,0)); the type DECIMAL(39,0) is not supported
            """)
    void aCastWithoutAMeaningIsRefused(String cast, String reason) {
        assertThatThrownBy(() -> Evaluated.same(cast, "NULL"))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(reason);
    }

    @ParameterizedTest
    @EnumSource
    void everyTypeCanBeNamedInACast(PrimitiveType type) {
        assertThat(Cast.typeNamed(type.name())).isEqualTo(type);
    }

    @Test
    void decimalsOfEveryWidthCompareByValue() {
        Random random = new Random(7);
        for (int precision : new int[] {9, 18, 30}) {
            for (int tries = 0; tries < 50; tries++) {
                BigDecimal stored = decimal(random, precision);
                BigDecimal other = tries % 5 == 0 ? stored : decimal(random, precision);
                String symbol = String.valueOf("<=>".charAt(Integer.signum(stored.compareTo(other)) + 1));

                assertThat(Evaluated.holds(
                                "v " + symbol + other.toPlainString(), new DecimalType(precision, 2), stored))
                        .as("%s %s %s", stored, symbol, other)
                        .isTrue();
            }
        }
    }

    private static BigDecimal decimal(Random random, int precision) {
        BigInteger unscaled = new BigInteger(precision * 3, random);
        return new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), 2);
    }
}
