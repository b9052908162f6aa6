package io.alluvium.internal.bench.size;

import static io.alluvium.internal.bench.workload.Workload.skewed;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** Tables of independent columns, made to cover the choices of the encoders. */
final class Generated {
    private static final int[] DISTINCT = {5, 1000, 100_000, 100_000_000};
    private static final List<PrimitiveType> TYPES =
            List.of(PrimitiveType.LONG, PrimitiveType.DOUBLE, PrimitiveType.STRING);
    private static final int DIMENSIONS = 128;

    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Field> fields = new ArrayList<>();
    private final List<Vector> columns = new ArrayList<>();
    private final int rows;

    private enum Shape {
        UNIFORM,
        SKEWED,
        SORTED,
        HALF_NULL,
        MOSTLY_NULL
    }

    private Generated(int rows) {
        this.rows = rows;
    }

    /** A column for each shape and each number of values to draw from. */
    static StructVector varied(PrimitiveType type, int rows) {
        Generated table = new Generated(rows);
        for (int distinct : DISTINCT) {
            for (Shape shape : Shape.values()) {
                table.add(shape.name().toLowerCase(Locale.ROOT) + "_" + distinct, type, distinct, shape);
            }
        }
        return table.finish();
    }

    static StructVector thousandColumns(int rows) {
        Generated table = new Generated(rows);
        for (int column = 0; column < 1000; column++) {
            table.add(
                    "c" + column,
                    TYPES.get(column % TYPES.size()),
                    DISTINCT[column % DISTINCT.length],
                    Shape.values()[column % Shape.values().length]);
        }
        return table.finish();
    }

    /** An id and an embedding of normally distributed floats. */
    static StructVector floatArrays(int rows) {
        Generated table = new Generated(rows);
        table.add("id", PrimitiveType.LONG, rows, Shape.SORTED);
        ListVector arrays =
                (ListVector) table.newColumn(Field.nullable("embedding", new ArrayType(PrimitiveType.FLOAT, true)));
        for (int row = 0; row < rows; row++) {
            for (int dimension = 0; dimension < DIMENSIONS; dimension++) {
                Values.append(arrays.elements(), (float) (table.random.nextGaussian() / 11));
            }
            arrays.endList();
        }
        return table.finish();
    }

    private void add(String name, PrimitiveType type, int distinct, Shape shape) {
        Vector column = newColumn(Field.nullable(name, type));
        for (int row = 0; row < rows; row++) {
            long number =
                    switch (shape) {
                        case SKEWED -> skewed(random, distinct);
                        case SORTED -> (long) ((row + random.nextDouble()) * distinct / rows);
                        default -> random.nextInt(distinct);
                    };
            if (random.nextInt(100) < (shape == Shape.HALF_NULL ? 50 : shape == Shape.MOSTLY_NULL ? 95 : 0)) {
                column.appendNull();
            } else {
                Values.append(
                        column,
                        type == PrimitiveType.STRING
                                ? "item-" + number
                                : type == PrimitiveType.LONG ? (Object) number : (Object) (number / 100.0));
            }
        }
    }

    private Vector newColumn(Field field) {
        Vector column = Vector.of(field.type());
        fields.add(field);
        columns.add(column);
        return column;
    }

    private StructVector finish() {
        return new StructVector(new StructType(fields), columns, rows);
    }
}
