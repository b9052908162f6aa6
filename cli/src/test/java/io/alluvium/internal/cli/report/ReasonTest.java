package io.alluvium.internal.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReasonTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Field n2: "4111 "x" 1111" does not fit the column, which is long.   | Field n2: … does not fit the column, which is long.
            Field 2024.q-1: true does not fit the column, which is long.        | Field 2024.q-1: … does not fit the column, which is long.
            Field n: "a" like b, CHECK (c)" does not fit.                       | Field n: … does not fit.
            It claims -12 bytes, but 3 are left.                                | It claims … bytes, but … are left.
            The message's key is not UTF-8: token 'secret' at 1.5E+3.           | The message's key is not UTF-8: token … at ….
            Field d: "17/05/24" is not a date like 2024-05-17.                  | Field d: … is not a date like 2024-05-17.
            Field p: 12345.678 does not fit decimal(5,2) exactly.               | Field p: … does not fit decimal(5,2) exactly.
            The message has 70000000 bytes, and the limit is 64MB.              | The message has … bytes, and the limit is 64MB.
            Field b: A boolean is 0 or 1, not 7.                                | Field b: A boolean is 0 or 1, not ….
            The key "" cannot name a column, which takes 1 to 255 characters.   | The key … cannot name a column, which takes 1 to 255 characters.
            Unrecognized token 'hunter2': was expecting ('null' or 'true').     | Unrecognized token …: was expecting ('null' or 'true').
            Unexpected character (''' (code 39)): expected a valid value.       | Unexpected character (… (code …)): expected a valid value.
            """)
    void valuesAreTakenOutAndNothingElse(String error, String reason) {
        assertThat(Reason.of(error)).isEqualTo(reason);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "The row breaks the constraint 1st: CHECK (qty >= 0 AND state IN ('new', \"paid\")).",
                "The object could be several of the union's types. Wrap it, as in {\"TypeName\": {...}}.",
                "Field a: The value is nested more than 100 levels deep.",
                "2024.total is null or empty, but the table has it NOT NULL.",
                "1st is too long for the table's varchar(3)"
            })
    void anErrorWithoutAValueStaysWhole(String error) {
        assertThat(Reason.of(error)).isEqualTo(error);
    }
}
