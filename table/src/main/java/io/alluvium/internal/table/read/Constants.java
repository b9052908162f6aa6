package io.alluvium.internal.table.read;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Columns that hold one value in every row. */
public final class Constants {
    private Constants() {}

    public static Vector repeat(DataType type, @Nullable Object value, int rows) {
        Vector one = Vector.of(type);
        Values.append(one, value);
        return one.select(new int[rows]);
    }

    /** A view of the rows with one more column. */
    public static StructVector append(StructVector rows, Field column, Object value) {
        List<Vector> children = new ArrayList<>(rows.children());
        children.add(repeat(column.type(), value, rows.size()));
        return new StructVector(rows.schema().plus(column), children, rows.size());
    }
}
