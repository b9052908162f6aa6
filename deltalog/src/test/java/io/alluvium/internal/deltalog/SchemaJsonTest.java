package io.alluvium.internal.deltalog;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.deltalog.StringLimits.Limit;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaJsonTest {
    @Test
    void voidIsNoColumnOfTheFilesButKeepsItsPlaceUntilItGetsAType() {
        JsonNode json = Json.parse("""
                {"type": "struct", "fields": [{"name": "v", "type": "void"}, {"name": "id", "type": "long"},
                  {"name": "a", "type": {"type": "array", "elementType": "void"}}]}""");
        assertThat(SchemaJson.read(json)).hasToString("struct<id long>");

        JsonNode grown = SchemaJson.write(StructType.of(nullable("id", LONG), nullable("v", LONG)), json);

        assertThat(SchemaJson.read(grown)).hasToString("struct<v long, id long>");
        assertThat(grown.at("/fields/2")).isEqualTo(json.at("/fields/2"));
        assertThat(grown.findValue("delta.typeChanges")).isNull();
    }

    @Test
    void aStringsLimitStaysWithItWhenTheStructsAroundItGrow() {
        StructType schema = column(StructType.of(nullable("string", STRING)));
        ObjectNode json = SchemaJson.write(schema);
        json.withObject("/fields/0/metadata")
                .put("__CHAR_VARCHAR_TYPE_STRING", "struct<inner:struct<string:string>,m:map<char(2),varchar(9)>>");

        JsonNode grown =
                SchemaJson.write(Schemas.merge(schema, column(StructType.of(nullable("a b", STRING))), false), json);

        assertThat(grown.findValue("__CHAR_VARCHAR_TYPE_STRING").asText()).contains("string:string,`a b`:string>");
        assertThat(StringLimits.of(grown))
                .containsExactly(
                        new Limit(List.of("c", "m", "key"), "char(2)", 2),
                        new Limit(List.of("c", "m", "value"), "varchar(9)", 9));
    }

    @Test
    void aStoredUnitIsRead() {
        StructType schema = SchemaJson.read(Json.parse("""
                {"fields": [{"name": "at", "type": "long", "metadata": {"alluvium.unit.v1": "time-micros"}}]}"""));

        assertThat(schema.field(0).unit()).isEqualTo(Unit.TIME_MICROS);
        assertThat(SchemaJson.read(SchemaJson.write(schema))).isEqualTo(schema);
    }

    private static StructType column(StructType inner) {
        return StructType.of(nullable(
                "c", StructType.of(nullable("inner", inner), nullable("m", new MapType(STRING, STRING, true)))));
    }
}
