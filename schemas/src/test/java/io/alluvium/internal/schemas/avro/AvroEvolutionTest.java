package io.alluvium.internal.schemas.avro;

import static io.alluvium.internal.schemas.testing.AvroData.bare;
import static io.alluvium.internal.schemas.testing.AvroData.decimal;
import static io.alluvium.internal.schemas.testing.AvroData.record;
import static io.alluvium.internal.schemas.testing.AvroData.schema;
import static io.alluvium.internal.schemas.testing.Decoding.AVRO;
import static io.alluvium.internal.schemas.testing.Decoding.row;
import static io.alluvium.internal.schemas.testing.Decoding.table;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.testing.Decoding;
import io.alluvium.internal.schemas.testing.LocalRegistry;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AvroEvolutionTest {
    private static final Schema V1 = schema("n:int", "name:string");
    private static final Schema V2 = schema("n:long", "city:string", "name:string");

    @AutoClose
    private final LocalRegistry registry = LocalRegistry.start();

    private final DecoderSettings settings = AVRO.withRegistry(registry.settings());

    @Test
    void versionsShareOneBatchAndEachIsReadByItsOwnSchema() {
        Decoding.of(settings.withWidening(true), table("n:int", "name:string"))
                .accept(framed(V1, 1, "a"), framed(V2, 1L << 40, "Oslo", "b"), framed(V1, 3, "c"))
                .hasColumns("n long, name string, city string")
                .hasRows(row(1L, "a", null), row(1L << 40, "b", "Oslo"), row(3L, "c", null));
    }

    @Test
    void withoutWideningAWiderFieldStopsTheJobAndNamesTheSetting() {
        Decoding decoding = Decoding.of(settings, table("n:int", "name:string")).accept(framed(V1, 1, "a"));

        assertStops(decoding, framed(V2, 2L, "Oslo", "b"), "schema 2", "Field n is long", "delta.enableTypeWidening");
        decoding.hasColumns("n integer, name string").hasRows(row(1, "a"));
    }

    @Test
    void aBadMessageTakesItsNewColumnsAwayAgain() {
        byte[] good = framed(V2, 2L, "Oslo", "b");

        Decoding.of(settings.withWidening(true), table("n:int", "name:string"))
                .accept(framed(V1, 1, "a"))
                .refuse(Arrays.copyOf(good, good.length - 1), "Field name")
                .accept(framed(V1, 3, "c"), good)
                .hasRows(row(1L, "a", null), row(3L, "c", null), row(2L, "b", "Oslo"));
    }

    @Test
    void narrowerFieldsAreReadIntoWiderColumns() {
        Schema narrow = schema("a:int", "b:int", "c:float", "d:" + decimal(4, 1));

        Decoding.of(settings, table("a:long", "b:double", "c:double", "d:" + decimal(30, 3)))
                .accept(framed(narrow, -1, 2, 0.5f, ByteBuffer.wrap(new byte[] {-15})))
                .hasRows(row(-1L, 2.0, 0.5, new BigDecimal("-1.500")));
    }

    @Test
    void aRecordInsideAnArrayGainsAndLosesFields() {
        Schema first = items("{'name':'a','type':'int'}");
        Schema second = items("{'name':'b','type':'string'}");

        Decoding.of(settings, null)
                .accept(framed(first, List.of(item(first, 1))), framed(second, List.of(item(second, "x"))))
                .hasColumns("items array<struct<a integer, b string>>")
                .hasRows(List.of(List.of(row(1, null))), List.of(List.of(row(null, "x"))));
    }

    @Test
    void anEnumMayGainASymbolAndAUnionABranch() {
        Schema old = schema("e:{'type':'enum','name':'E','symbols':['A']}", "u:['int','string']");
        Schema grown = schema("e:{'type':'enum','name':'E','symbols':['B','A']}", "u:['boolean','string','int']");

        Decoding.of(settings, null)
                .accept(framed(old, symbol(old, "A"), 1), framed(grown, symbol(grown, "B"), true))
                .accept(framed(grown, symbol(grown, "A"), 2))
                .hasRows(row("A", row(1, null, null)), row("B", row(null, null, true)), row("A", row(2, null, null)));
    }

    @Test
    void aFieldThatIsRenamedWithAnAliasStaysInItsColumn() {
        Schema renamed = schema("n:int", "title:'string','aliases':['name']");

        Decoding.of(settings, null)
                .accept(framed(V1, 1, "a"), framed(renamed, 2, "b"))
                .hasColumns("n integer, name string")
                .hasRows(row(1, "a"), row(2, "b"));
    }

    @Test
    void theDeclaredSchemaGivesNamesAndDefaultsToOlderMessages() {
        Schema declared = schema(
                "n:long",
                "title:'string','aliases':['name']",
                "tags:{'type':'array','items':'string'},'default':['new']",
                "note:['null','string'],'default':null");

        Decoding.of(settings.withSchema(declared.toString()), null)
                .accept(framed(V1, 1, "a"))
                .hasColumns("n long, title string, tags array<string>, note string")
                .hasRows(row(1L, "a", List.of("new"), null));
    }

    @Test
    void withEvolutionOffANewFieldStopsTheJobUnlessItIsLeftOut() {
        DecoderSettings strict = settings.withEvolution(false);
        byte[] message = framed(V2, 2L, "Oslo", "b");

        assertStops(
                Decoding.of(strict, table("n:long", "name:string")),
                message,
                "Field city is not in the table, and --evolution is off");
        Decoding.of(strict.withColumns(List.of("N", "name")), table("n:long", "name:string", "gone:int"))
                .accept(message)
                .hasRows(row(2L, "b", null));
    }

    @Test
    void reservedColumnsAreLeftToTheCaller() {
        Decoding decoding = Decoding.of(settings.withReservedColumns(List.of("city")), table("n:long", "city:string"))
                .accept(framed(V1, 1, "a"))
                .hasColumns("n long, name string");

        assertStops(decoding, framed(V2, 2L, "Oslo", "b"), "Field city has the name of a column that Alluvium fills");
    }

    private byte[] framed(Schema schema, Object... values) {
        return registry.register("t-value", schema).frame(bare(schema, values));
    }

    private static void assertStops(Decoding decoding, byte[] message, String... words) {
        assertThatThrownBy(() -> decoding.accept(message))
                .isInstanceOf(AlluviumException.class)
                .hasMessageContainingAll(words);
    }

    private static Schema items(String field) {
        return schema("items:{'type':'array','items':{'type':'record','name':'Item','fields':[" + field + "]}}");
    }

    private static Object item(Schema row, Object value) {
        return record(row.getField("items").schema().getElementType(), value);
    }

    private static Object symbol(Schema row, String name) {
        return new GenericData.EnumSymbol(row.getField("e").schema(), name);
    }
}
