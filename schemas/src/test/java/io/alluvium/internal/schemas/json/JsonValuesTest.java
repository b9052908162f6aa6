package io.alluvium.internal.schemas.json;

import static io.alluvium.internal.schemas.testing.AvroData.decimal;
import static io.alluvium.internal.schemas.testing.AvroData.logical;
import static io.alluvium.internal.schemas.testing.AvroData.schema;
import static io.alluvium.internal.schemas.testing.Decoding.JSON;
import static io.alluvium.internal.schemas.testing.Decoding.row;
import static io.alluvium.internal.schemas.testing.Decoding.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.schemas.testing.Decoding;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonValuesTest {
    private static final String TIMESTAMP = "at:" + logical("long", "timestamp-millis");

    @Test
    void aValueOfAnotherTypeIsOneBadMessage() {
        into("n:long")
                .accept("{'n':1}")
                .refuse("{'n':'x'}", "Field n: \"x\" does not fit the column, which is long.")
                .accept("{'n':3}")
                .hasRows(row(1L), row(3L));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            long | 9007199254740993 | 9007199254740993
            long | -9223372036854775808 | -9223372036854775808
            long | 9223372036854775808 |
            long | 0.001 |
            long | 1E+2 | 100
            long | 5.000 | 5
            long | '42' | 42
            long | '007' |
            long | '' |
            long | true |
            long | 1e99999 |
            long | 1e999999999999 |
            int | 2147483648 |
            int | -2147483648 | -2147483648
            double | 9007199254740993 |
            double | 9007199254740993.0 |
            double | 1700000000123457000 |
            double | 9223372036854775808 | 9.223372036854776E18
            double | 0.001 | 0.001
            double | 1E+2 | 100.0
            double | -0.0 | -0.0
            double | 0.10000000000000001 | 0.1
            double | 5.684341886080802e-14 | 5.684341886080802E-14
            double | 99999999999999.99 |
            double | 0.12345678901234567890123 |
            double | 1e400 |
            double | 1e-400 |
            double | NaN | NaN
            double | '-Infinity' | -Infinity
            float | 0.1 | 0.1
            float | 3.140000104904175 | 3.14
            float | 16777217 |
            float | 1e39 |
            decimal | 9223372036854775808 | 9223372036854775808.00
            decimal | 0.001 |
            decimal | 1E+2 | 100.00
            decimal | '-1.500' | -1.50
            decimal | 1e28 |
            decimal | 1e-99999 |
            decimal | 0e99999 | 0.00
            boolean | 1 |
            string | 1E+2 | 1E+2
            """)
    void aNumberIsExactOrBad(String type, String number, String expected) {
        Decoding decoding = into("n:" + (type.equals("decimal") ? decimal(30, 2) : type));
        String json = "{'n':" + number + "}";

        if (expected == null) {
            decoding.refuse(json, "Field n: ");
        } else if (type.equals("double")) {
            decoding.accept(json).hasRows(row(Double.valueOf(expected)));
        } else {
            assertThat(decoding.accept(json).rows().get(0).get(0)).hasToString(expected);
        }
    }

    @Property(tries = 2000, seed = "21")
    void aDoubleIsReadHoweverItIsPrinted(@ForAll long bits, @ForAll boolean ordinary) {
        double value = ordinary ? (bits >> 11) / 1e9 : Double.longBitsToDouble(bits * 0x9e3779b97f4a7c15L);
        if (Double.isFinite(value) && value != 0) {
            BigDecimal seventeenDigits = new BigDecimal(value).round(new MathContext(17));
            JsonNumber number = new JsonNumber();
            for (String text : List.of(Double.toString(value), String.format(Locale.ROOT, "%.16e", seventeenDigits))) {
                assertThat(number.parse(text.toCharArray(), 0, text.length())).isTrue();
                assertThat(number.toDouble()).as(text).isEqualTo(value);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-02-29T10:00:00Z",
                "2024-02-29T10:00:00+00:00",
                "2024-02-29T10:00:00.000+0000",
                "2024-02-29T12:00:00.000000+02",
                "2024-02-29 10:00:00.000000000Z",
                "2024-02-28 23:30:00-10:30",
                "2024-02-29 11:00:00 +0100",
                "2024-02-29 10:00:00 UTC",
                "2024-02-29t10:00z",
                "2024-02-29 10:00:00"
            })
    void oneInstantHasManySpellings(String text) {
        into(TIMESTAMP).accept("{'at':'" + text + "'}").hasRows(row(Instant.parse("2024-02-29T10:00:00Z")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2023-02-29T10:00:00Z",
                "2024-02-29T24:00:00Z",
                "2024-02-29T10:00:00+2",
                "2024-02-29T10:00:00+02:",
                "2024-02-29T10:00:00.Z",
                "2024-02-29T10:00:00 CET",
                "01/02/2024",
                "1709200800",
                ""
            })
    void textThatIsNoInstantIsBad(String text) {
        into(TIMESTAMP).refuse("{'at':'" + text + "'}", "Field at", "is not a timestamp like");
    }

    @Test
    void timesAreNeitherCutNorShifted() {
        into(TIMESTAMP, "day:" + logical("int", "date"), "clock:" + logical("long", "local-timestamp-micros"))
                .refuse("{'at':'2024-02-29T10:00:00.123456789Z'}", "digits below a microsecond")
                .refuse("{'day':'2024-02-29T10:00:00Z'}", "is not a date")
                .refuse("{'clock':'2024-02-29T10:00:00+02:00'}", "has an offset")
                .accept("{'day':'1969-12-31'}")
                .hasRows(row(null, LocalDate.parse("1969-12-31"), null));
    }

    @Test
    void theUnitOfAnEpochNumberIsDeclaredAndNeverGuessed() {
        into(TIMESTAMP).refuse("{'at':1709200800000}", "unknown unit", "--schema");
        declared(TIMESTAMP).accept("{'at':1709200800000}").hasRows(row(Instant.parse("2024-02-29T10:00:00Z")));
    }

    @Test
    void aStringColumnKeepsAnyValueAsItsText() {
        into("s:string")
                .accept("{'s':'\\u00e9\\n\uD83D\uDE00'}", "{'s':true}", "{'s': {'a': [1.50, null, 'b'] } }")
                .refuse("{'s':'\\ud800'}", "half of a surrogate pair")
                .hasRows(row("é\n\uD83D\uDE00"), row("true"), row("{\"a\":[1.50,null,\"b\"]}"));
    }

    @Test
    void aDeclaredSchemaGivesAliasesDefaultsAndMaps() {
        declared(
                        "title:'string','aliases':['name']",
                        "n:'int','default':5",
                        "m:{'type':'map','values':'int'},'default':{}")
                .accept("{'name':'a','m':{'k':1,'K':2}}", "{'title':'b','n':null}")
                .refuse("{'m':{'k':1,'k':2}}", "Field m: The map has the key \"k\" twice")
                .hasRows(row("a", 5, Map.of("k", 1, "K", 2)), row("b", null, Map.of()));
    }

    @Test
    void unionsMayBeWrappedAsAvrosToolsPrintThem() {
        declared(
                        "s:['null','string']",
                        "r:['null',{'type':'record','name':'a.R','fields':[{'name':'x','type':'int'}]}]")
                .accept("{'s':{'string':'a'},'r':{'a.R':{'x':1}}}", "{'s':'a','r':{'x':1}}", "{'r':{}}")
                .refuse("{'s':{'int':1}}", "Field s: An object does not fit")
                .hasRows(row("a", row(1)), row("a", row(1)), row(null, row((Object) null)));
    }

    private static Decoding into(String... columns) {
        return Decoding.of(JSON, table(columns));
    }

    private static Decoding declared(String... fields) {
        return Decoding.of(JSON.withSchema(schema(fields).toString()), null);
    }
}
