package io.alluvium.internal.table.rows;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.BitSet;
import java.util.function.ObjIntConsumer;

/** NOT NULL at any depth. A field is required only where the struct around it is present. */
final class RequiredValues {
    private RequiredValues() {}

    static boolean anyIn(DataType type) {
        if (type instanceof StructType struct) {
            return struct.fields().stream().anyMatch(field -> !field.nullable() || anyIn(field.type()));
        }
        if (type instanceof MapType map) {
            return !map.valueContainsNull() || anyIn(map.key()) || anyIn(map.value());
        }
        return type instanceof ArrayType array && (!array.containsNull() || anyIn(array.element()));
    }

    /** Reports the path and the row of each null that the schema forbids. A field that the rows lack is null. */
    static void findMissing(StructType schema, StructVector rows, ObjIntConsumer<String> report) {
        inFields("", schema, rows, report);
    }

    private static void inFields(String prefix, StructType type, StructVector rows, ObjIntConsumer<String> report) {
        for (Field field : type.fields()) {
            if (field.nullable() && !anyIn(field.type())) {
                continue;
            }
            int index = rows.schema().indexOf(field.name());
            if (!field.nullable()) {
                BitSet missing = new BitSet();
                missing.set(0, rows.size());
                if (index >= 0) {
                    missing.and(rows.child(index).nulls());
                }
                missing.andNot(rows.nulls());
                missing.stream().forEach(row -> report.accept(prefix + field.name(), row));
            }
            if (index >= 0) {
                inside(prefix + field.name(), field.type(), rows.child(index), report);
            }
        }
    }

    private static void inside(String path, DataType type, Vector values, ObjIntConsumer<String> report) {
        if (type instanceof StructType struct && values instanceof StructVector fields) {
            inFields(path + ".", struct, fields, report);
        } else if (values instanceof ListVector list) {
            ObjIntConsumer<String> byElement = (inner, element) -> report.accept(inner, rowOf(list, element));
            if (type instanceof MapType map) {
                inside(path, map.entry(), list.elements(), byElement);
            } else if (type instanceof ArrayType array) {
                if (!array.containsNull()) {
                    list.elements().nulls().stream().forEach(element -> byElement.accept(path + ".element", element));
                }
                inside(path + ".element", array.element(), list.elements(), byElement);
            }
        }
    }

    /** The last row that starts at or before the element. Empty lists share their start with the next. */
    static int rowOf(ListVector list, int element) {
        int low = 0;
        int high = list.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (list.offsets()[middle] <= element) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }
}
