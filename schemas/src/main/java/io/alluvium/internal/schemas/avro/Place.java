package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.schemas.rows.GrowingRows;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Where a value lies, and what is known about that place besides the schema that the value was written with.
 *
 * @param declared the user's schema, which gives aliases, defaults and the types to convert to
 * @param existing the type of the table's column
 * @param unit of that column
 */
public record Place(
        String path,
        int depth,
        @Nullable Schema declared,
        @Nullable DataType existing,
        Unit unit) {
    public static Place root(GrowingRows batch) {
        return new Place("", 0, batch.declared(), batch.rows().schema(), Unit.NONE);
    }

    public Place field(String name, @Nullable Schema declaredField) {
        int index = existing instanceof StructType struct ? struct.indexOf(name) : -1;
        Field column = existing instanceof StructType struct && index >= 0 ? struct.field(index) : null;
        return new Place(
                path.isEmpty() ? name : path + "." + name,
                depth + 1,
                declaredField,
                column == null ? null : column.type(),
                column == null ? Unit.NONE : column.unit());
    }

    /** Of the elements of an array, or the values of a map. */
    public Place item() {
        DataType column = existing instanceof ArrayType array
                ? array.element()
                : existing instanceof MapType map ? map.value() : null;
        return new Place(path, depth + 1, AvroSchemas.itemOf(declared), column, unit);
    }
}
