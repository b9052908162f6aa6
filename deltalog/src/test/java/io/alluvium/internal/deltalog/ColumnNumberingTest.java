package io.alluvium.internal.deltalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.ColumnIds.Naming;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ColumnNumberingTest {
    private static final List<String> NAMES = List.of("a", "a b", "a_x20b", "a.b", "element");

    @ParameterizedTest
    @EnumSource
    void everyFieldElementKeyAndValueGetsTheNextIdOnceAndKeepsIt(Naming naming) {
        Random random = new Random(7);
        for (int round = 0; round < 100; round++) {
            StructType schema = struct(random, 3);
            JsonNode json = SchemaJson.write(schema);

            int last = ColumnIds.complete(json, 10, naming);

            StructType numbered = SchemaJson.read(json);
            assertThat(ids(numbered.fields()))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.rangeClosed(11, last).boxed().toList());
            assertThat(numbered.withoutIds()).isEqualTo(schema);
            assertThat(numbered.physical().names()).doesNotHaveDuplicates();
            JsonNode again = SchemaJson.write(numbered);
            assertThat(ColumnIds.complete(again, 0, Naming.UNIQUE)).isEqualTo(last);
            assertThat(again).isEqualTo(json);
        }
    }

    @Test
    void writersExpectOnePhysicalNameOnlyForOneNameAndNumber() {
        assertThat(physicalName("a", 1))
                .isEqualTo(physicalName("a", 1))
                .isNotIn(physicalName("b", 1), physicalName("a", 2));
    }

    @Test
    void aColumnOfSparksKeepsItsMetadataAndItsElementWithoutAnId() {
        String sparks = """
                {"name":"xs","type":{"type":"array","elementType":"long","containsNull":true},"nullable":true,\
                "metadata":{"delta.columnMapping.id":4,"delta.columnMapping.physicalName":"col-1"}}""";
        JsonNode json =
                Json.parse("{\"type\":\"struct\",\"fields\":[{\"name\":\"new\",\"type\":\"long\"}," + sparks + "]}");

        assertThat(ColumnIds.complete(json, 0, Naming.UNIQUE)).isEqualTo(5);
        assertThat(json.at("/fields/1")).hasToString(sparks);
    }

    private static String physicalName(String name, int last) {
        JsonNode json = SchemaJson.write(StructType.of(Field.nullable(name, PrimitiveType.LONG)));
        ColumnIds.complete(json, last, Naming.UNIQUE);
        return SchemaJson.read(json).field(0).physicalName();
    }

    private static Stream<Integer> ids(List<Field> fields) {
        return fields.stream()
                .flatMap(field -> Stream.concat(
                        Stream.of(field.id().number()),
                        ids(field.type().children().stream()
                                .map(child -> field.type() instanceof StructType
                                        ? child
                                        : child.withId(field.id().of(child.name())))
                                .toList())));
    }

    private static StructType struct(Random random, int depth) {
        return new StructType(NAMES.stream()
                .filter(name -> name.equals("a") || random.nextBoolean())
                .map(name -> Field.nullable(name, type(random, depth - 1)))
                .toList());
    }

    private static DataType type(Random random, int depth) {
        return switch (depth < 0 ? 0 : random.nextInt(4)) {
            case 1 -> struct(random, depth);
            case 2 -> new ArrayType(type(random, depth - 1), true);
            case 3 -> new MapType(type(random, depth - 1), type(random, depth - 1), true);
            default -> PrimitiveType.LONG;
        };
    }
}
