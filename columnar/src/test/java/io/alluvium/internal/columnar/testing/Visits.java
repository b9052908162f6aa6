package io.alluvium.internal.columnar.testing;

import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import java.util.List;
import java.util.Random;

/** Rows in which a city decides its region and its country, and so gains from being sorted by. */
public final class Visits {
    public static final StructType SCHEMA = StructType.of(
            Field.nullable("id", LONG),
            Field.nullable("city", STRING),
            Field.nullable("region", INTEGER),
            Field.nullable("country", STRING),
            Field.nullable("price", INTEGER));

    private Visits() {}

    /** With the ids {@code from} (inclusive) to {@code to} (exclusive). An id always has the same row. */
    public static StructVector of(long from, long to) {
        StructVector rows = new StructVector(SCHEMA);
        for (long id = from; id < to; id++) {
            Values.append(rows, row(id));
        }
        return rows;
    }

    public static List<Object> row(long id) {
        Random random = new Random(Long.reverse(id * 0x9E3779B97F4A7C15L) >>> 7);
        int city = random.nextInt(60);
        return List.of(id, "city " + city, city / 2, "country " + city / 4, random.nextInt(100));
    }
}
