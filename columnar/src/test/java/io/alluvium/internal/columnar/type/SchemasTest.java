package io.alluvium.internal.columnar.type;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Collections2;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemasTest {
    private static final Field MILLIS = time(INTEGER, Unit.TIME_MILLIS);
    private static final Field MICROS = time(LONG, Unit.TIME_MICROS);

    @Test
    void oldFieldsKeepTheirPlaceAndSpellingAndNewOnesFollowAsNullable() {
        StructType existing = StructType.of(new Field("id", LONG, false), nullable("Name", STRING));
        StructType incoming = StructType.of(new Field("age", INTEGER, false), nullable("NAME", STRING));

        assertThat(Schemas.merge(existing, incoming, false))
                .hasToString("struct<id long not null, Name string, age integer>");
    }

    @Test
    void structsGrowInsideArraysAndMaps() {
        StructType merged = Schemas.merge(nested(nullable("x", LONG)), nested(nullable("y", STRING)), false);

        assertThat(merged).isEqualTo(nested(nullable("x", LONG), nullable("y", STRING)));
    }

    @Test
    void aColumnTakesNarrowerValuesAndWidensOnlyIfAllowed() {
        StructType narrow = nested(nullable("n", INTEGER));
        StructType wide = nested(nullable("n", LONG));

        assertThat(Schemas.merge(wide, narrow, false)).isEqualTo(wide);
        assertThat(Schemas.merge(narrow, wide, true)).isEqualTo(wide);
        assertThatThrownBy(() -> Schemas.merge(narrow, wide, false))
                .hasMessageContainingAll("c.element.value.n is long", "delta.enableTypeWidening");
    }

    @Test
    void noWideningLosesADigit() {
        assertThat(Schemas.widens(INTEGER, DOUBLE)).isTrue();
        assertThat(Schemas.widens(LONG, DOUBLE)).isFalse();
        assertThat(Schemas.widens(new DecimalType(5, 2), new DecimalType(7, 4))).isTrue();
        assertThat(Schemas.widens(new DecimalType(5, 2), new DecimalType(6, 4))).isFalse();
        assertThat(Schemas.widens(new DecimalType(5, 2), new DecimalType(9, 1))).isFalse();
    }

    @Test
    void wholeNumbersWidenToDecimalsAndDatesToLocalTimestampsAsTheProtocolSays() {
        assertThat(Schemas.widens(INTEGER, new DecimalType(12, 2))).isTrue();
        assertThat(Schemas.widens(INTEGER, new DecimalType(11, 2))).isFalse();
        assertThat(Schemas.widens(LONG, new DecimalType(20, 0))).isTrue();
        assertThat(Schemas.widens(LONG, new DecimalType(19, 0))).isFalse();
        assertThat(Schemas.widens(PrimitiveType.DATE, PrimitiveType.TIMESTAMP_NTZ))
                .isTrue();
        assertThat(Schemas.widens(PrimitiveType.DATE, PrimitiveType.TIMESTAMP)).isFalse();
    }

    @Test
    void aUnionDoesNotDependOnTheOrderOfItsSchemas() {
        assertUnion(nullable("n", DOUBLE), nullable("n", INTEGER), nullable("n", PrimitiveType.FLOAT));
        assertUnion(
                nullable("n", new DecimalType(14, 4)),
                nullable("n", new DecimalType(10, 2)),
                nullable("n", new DecimalType(10, 4)),
                nullable("n", INTEGER));
        assertUnion(time(LONG, Unit.TIME_NANOS), MILLIS, MICROS, time(LONG, Unit.TIME_NANOS));
    }

    @Test
    void aColumnKeepsItsUnitAndRefusesRowsInAnother() {
        assertThat(Schemas.merge(nested(MICROS), nested(nullable("t", LONG)), false))
                .isEqualTo(nested(MICROS));
        assertThatThrownBy(() -> Schemas.merge(nested(MILLIS), nested(MICROS), true))
                .hasMessageContaining("t is long (time-micros), but the table's column is integer (time-millis)");
        assertThat(Schemas.inUnitsOf(nested(MILLIS), nested(MICROS))).isEqualTo(nested(MILLIS));
    }

    @Test
    void aColumnWithoutAUnitTakesOnlyOneThatComesInItsType() {
        StructType plain = nested(nullable("t", LONG));

        assertThat(Schemas.merge(plain, nested(MICROS), false)).isEqualTo(nested(MICROS));
        assertThatThrownBy(() -> Schemas.merge(plain, nested(MILLIS), false))
                .hasMessageContaining("does not say in which unit");
    }

    private static void assertUnion(Field expected, Field... fields) {
        assertThat(Collections2.permutations(List.of(fields)))
                .allSatisfy(order -> assertThat(
                                order.stream().map(SchemasTest::nested).reduce(Schemas::union))
                        .contains(nested(expected)));
    }

    private static Field time(DataType type, Unit unit) {
        return nullable("t", type).withUnit(unit);
    }

    private static StructType nested(Field... fields) {
        return StructType.of(nullable("c", new ArrayType(new MapType(STRING, StructType.of(fields), true), true)));
    }
}
