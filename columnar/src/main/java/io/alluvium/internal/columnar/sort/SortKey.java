package io.alluvium.internal.columnar.sort;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A column, or a field of a struct, that has one value per row, so that rows can be sorted by it. */
public record SortKey(List<String> path) {
    public SortKey {
        path = List.copyOf(path);
    }

    /** Every key of a schema, in its order. */
    public static List<SortKey> all(StructType schema) {
        List<SortKey> keys = new ArrayList<>();
        addAll(schema, List.of(), keys);
        return keys;
    }

    /** @param dottedPath such as {@code address.city}, in any letter case */
    public static Optional<SortKey> find(StructType schema, String dottedPath) {
        return all(schema).stream()
                .filter(key -> key.toString().equalsIgnoreCase(dottedPath))
                .findFirst();
    }

    public static List<Vector> columns(List<SortKey> keys, StructVector rows) {
        return keys.stream().map(key -> key.column(rows)).toList();
    }

    public Vector column(StructVector rows) {
        Vector column = rows;
        for (String name : path) {
            StructVector struct = (StructVector) column;
            column = struct.child(struct.schema().indexOf(name));
        }
        return column;
    }

    @Override
    public String toString() {
        return String.join(".", path);
    }

    private static void addAll(StructType struct, List<String> parent, List<SortKey> keys) {
        for (Field field : struct.fields()) {
            List<String> path =
                    Stream.concat(parent.stream(), Stream.of(field.name())).toList();
            if (field.type() instanceof StructType nested) {
                addAll(nested, path, keys);
            } else if (!field.type().isNested()) {
                keys.add(new SortKey(path));
            }
        }
    }
}
