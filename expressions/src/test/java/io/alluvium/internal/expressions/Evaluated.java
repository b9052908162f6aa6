package io.alluvium.internal.expressions;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Evaluates on the columns of one row, since constants alone would be folded before any vector is read. */
final class Evaluated {
    private static final StructType SCHEMA = StructType.of(
            Field.nullable("n", PrimitiveType.INTEGER),
            Field.nullable("big", PrimitiveType.LONG),
            Field.nullable("nothing", PrimitiveType.INTEGER),
            Field.nullable("x", PrimitiveType.DOUBLE),
            Field.nullable("nan", PrimitiveType.DOUBLE),
            Field.nullable("price", new DecimalType(5, 2)),
            Field.nullable("name", PrimitiveType.STRING),
            Field.nullable("day", PrimitiveType.DATE),
            Field.nullable("ts", PrimitiveType.TIMESTAMP),
            Field.nullable("tags", new ArrayType(PrimitiveType.STRING, true)),
            Field.nullable("sizes", new MapType(PrimitiveType.STRING, PrimitiveType.LONG, true)));
    private static final StructVector ROW = Rows.of(
            SCHEMA,
            Arrays.asList(
                    -7,
                    Long.MAX_VALUE,
                    null,
                    2.5,
                    Double.NaN,
                    new BigDecimal("19.95"),
                    " Émile😀 ",
                    LocalDate.parse("2024-02-29"),
                    Instant.parse("1969-12-31T23:58:57.000900Z"),
                    List.of("a", "b"),
                    Map.of("k", 1L)));

    private Evaluated() {}

    /** Whether two expressions have the same value, which may be null. */
    static boolean same(String one, String other) {
        return RowFilter.parse("(" + one + ") <=> (" + other + ")", SCHEMA)
                .matches(ROW)
                .get(0);
    }

    static boolean holds(String condition, DataType type, Object value) {
        StructType schema = StructType.of(Field.nullable("v", type));
        return RowFilter.parse(condition, schema)
                .matches(Rows.of(schema, List.of(value)))
                .get(0);
    }
}
