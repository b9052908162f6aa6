package io.alluvium.internal.columnar.type;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SchemasTest {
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

    private static StructType nested(Field... fields) {
        return StructType.of(nullable("c", new ArrayType(new MapType(STRING, StructType.of(fields), true), true)));
    }
}
