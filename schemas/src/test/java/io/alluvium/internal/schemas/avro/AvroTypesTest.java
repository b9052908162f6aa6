package io.alluvium.internal.schemas.avro;

import static io.alluvium.internal.schemas.testing.AvroData.bare;
import static io.alluvium.internal.schemas.testing.AvroData.decimal;
import static io.alluvium.internal.schemas.testing.AvroData.encode;
import static io.alluvium.internal.schemas.testing.AvroData.logical;
import static io.alluvium.internal.schemas.testing.AvroData.parse;
import static io.alluvium.internal.schemas.testing.AvroData.record;
import static io.alluvium.internal.schemas.testing.AvroData.schema;
import static io.alluvium.internal.schemas.testing.Decoding.AVRO;
import static io.alluvium.internal.schemas.testing.Decoding.row;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.schemas.testing.Decoding;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;

class AvroTypesTest {
    private static final Schema LINKED = schema("n:int", "next:['null','Row']");

    @Test
    void nullableLogicalTypesKeepTheirExactValues() {
        Schema schema = schema(
                "at:['null'," + logical("long", "timestamp-millis") + "]",
                "clock:[" + logical("long", "local-timestamp-micros") + ",'null']",
                "time:['null'," + logical("int", "time-millis") + "]",
                "id:['null'," + logical("string", "uuid") + "]",
                "price:['null'," + decimal(10, 2) + "]",
                "nanos:['null'," + logical("long", "timestamp-nanos") + "]");
        String id = "123e4567-e89b-12d3-a456-426614174000";

        Decoding.avro(schema)
                .accept(
                        bare(
                                schema,
                                -1L,
                                1_000_001L,
                                45_296_789,
                                id,
                                ByteBuffer.wrap(new byte[] {-1, 0}),
                                1_000_000_001L),
                        bare(schema))
                .hasColumns(
                        "at timestamp, clock timestamp_ntz, time integer, id string, price decimal(10,2), nanos long")
                .hasRows(
                        row(
                                Instant.parse("1969-12-31T23:59:59.999Z"),
                                LocalDateTime.parse("1970-01-01T00:00:01.000001"),
                                45_296_789,
                                id,
                                new BigDecimal("-2.56"),
                                1_000_000_001L),
                        Collections.nCopies(6, null));
    }

    @Test
    void aDecimalWithAScaleOfItsOwnBecomesItsDigits() {
        Schema schema = schema("n:" + logical("bytes", "big-decimal"));
        Schema type = schema.getField("n").schema();
        ByteBuffer value =
                new Conversions.BigDecimalConversion().toBytes(new BigDecimal("-12.3400"), type, type.getLogicalType());

        Decoding.avro(schema).accept(bare(schema, value)).hasRows(row("-12.3400"));
    }

    @Test
    void aUnionOfSeveralTypesBecomesAStructOfBranches() {
        Schema schema = schema("u:['null','int','string']");

        Decoding.avro(schema)
                .accept(bare(schema, 7), bare(schema, "x"), bare(schema))
                .hasColumns("u struct<int integer, string string>")
                .hasRows(List.of(row(7, null)), List.of(row(null, "x")), row((Object) null));
    }

    @Test
    void aRecordIsJsonTextFromWhereItRecurses() {
        Decoding.avro(LINKED)
                .accept(encode(LINKED, chain(3)), encode(LINKED, chain(1)))
                .hasColumns("n integer, next string")
                .hasRows(row(3, "{\"n\":2,\"next\":{\"n\":1,\"next\":null}}"), row(1, null));
    }

    @Test
    void recursionWithoutEndIsABadMessage() {
        byte[] endless = new byte[200_000];
        Arrays.fill(endless, (byte) 2);

        Decoding.avro(LINKED).refuse(endless, "Field next", "nested more than 500 levels");
        Decoding.of(AVRO.withSchema(LINKED.toString()).withColumns(List.of("n")), null)
                .refuse(endless, "nested more than 500 levels");
        Decoding.avro(schema("n:int", "self:Row")).refuse(endless, "nested more than 500 levels");
    }

    @Test
    void aNestedRecordWithoutFieldsIsTextAndAFieldOfTypeNullIsNoColumn() {
        Schema schema = schema("n:int", "nothing:null", "marker:{'type':'record','name':'Empty','fields':[]}");

        Decoding.avro(schema)
                .accept(bare(schema, 1, null, record(schema.getField("marker").schema())))
                .hasColumns("n integer, marker string")
                .hasRows(row(1, "{}"));
    }

    @Test
    void aDatumThatIsNoRecordFillsOneColumn() {
        Schema text = parse("'string'");

        Decoding.avro(text).accept(encode(text, "x")).hasColumns("value string").hasRows(row("x"));
    }

    @Test
    void anOptionalRecordAtTheTopIsItsFields() {
        Schema inner = schema("n:int");
        Schema optional = Schema.createUnion(Schema.create(Schema.Type.NULL), inner);

        Decoding.avro(optional)
                .accept(encode(optional, record(inner, 4)))
                .refuse(encode(optional, null), "The record is null")
                .hasRows(row(4));
    }

    @Test
    void aThousandColumnsAndAStringOfAMegabyteWork() {
        Schema schema = schema(
                IntStream.range(0, 1000).mapToObj(n -> "c" + n + ":string").toArray(String[]::new));
        Object[] values = IntStream.range(0, 1000)
                .mapToObj(n -> n == 500 ? "é".repeat(1 << 19) : "v" + n)
                .toArray();

        Decoding.avro(schema).accept(bare(schema, values)).hasRows(row(values));
    }

    @Test
    void whatDeltaCannotHoldIsRefusedByFieldName() {
        assertRefused(schema(), "Record Row has no field");
        assertRefused(schema("huge:" + decimal(76, 10)), "Field huge is decimal(76,10)", "--columns");
        assertRefused(schema("id:int", "ID:int"), "Field ID", "ignore letter case");
        assertRefused(
                schema("deep:" + "{'type':'array','items':".repeat(60) + "'int'" + "}".repeat(60)),
                "Field deep is nested more than 50 levels");
    }

    @Test
    void aSmallSchemaThatStandsForBillionsOfColumnsIsRefused() {
        String type = "{'type':'record','name':'T0','fields':[{'name':'x','type':'int'}]}";
        for (int level = 1; level < 40; level++) {
            type = "{'type':'record','name':'T" + level + "','fields':[{'name':'a','type':" + type
                    + "},{'name':'b','type':'T" + (level - 1) + "'}]}";
        }
        String text = type.replace('\'', '"');

        assertThatThrownBy(() -> Decoding.of(AVRO.withSchema(text), null))
                .hasMessageContaining("past the limit of 2000 columns");
    }

    @Test
    void aSchemaThatDoesNotParseIsAWrongCall() {
        for (String text : List.of("", "{\"type\":", "{\"type\":\"record\"}", "\"lung\"", "{\"a\":1}")) {
            assertThatThrownBy(() -> Decoding.of(AVRO.withSchema(text), null))
                    .isInstanceOf(UsageException.class)
                    .hasMessageStartingWith("--schema: The Avro schema is not valid: ")
                    .hasMessageNotContainingAny("java.", "\n");
        }
    }

    private static void assertRefused(Schema schema, String... words) {
        assertThatThrownBy(() -> Decoding.avro(schema))
                .isInstanceOf(AlluviumException.class)
                .hasMessageContainingAll(words);
    }

    private static GenericRecord chain(int length) {
        return length == 0 ? null : record(LINKED, length, chain(length - 1));
    }
}
