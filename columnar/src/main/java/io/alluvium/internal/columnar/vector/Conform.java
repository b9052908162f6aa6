package io.alluvium.internal.columnar.vector;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.TypeConflictException;
import java.util.ArrayList;
import java.util.List;

/** Puts rows into the shape of another schema. */
public final class Conform {
    private Conform() {}

    /**
     * Matches fields by name, fills missing ones with nulls, widens narrower ones and leaves out the rest. The result
     * shares memory with {@code rows}, so once either is changed the other must not be used.
     */
    public static StructVector to(StructType schema, StructVector rows) {
        return conformStruct("", schema, rows);
    }

    private static StructVector conformStruct(String prefix, StructType type, StructVector source) {
        if (type.equals(source.type())) {
            return source;
        }
        List<Vector> children = new ArrayList<>();
        for (Field field : type.fields()) {
            int index = source.schema().indexOf(field.name());
            if (index < 0) {
                Vector absent = Vector.of(field.type());
                absent.appendNulls(source.size());
                children.add(absent);
            } else {
                children.add(conform(prefix + field.name(), field.type(), source.child(index)));
            }
        }
        StructVector result = new StructVector(type, children, source.size());
        result.nulls.or(source.nulls);
        return result;
    }

    private static Vector conform(String path, DataType type, Vector source) {
        if (type.equals(source.type())) {
            return source;
        }
        if (type instanceof StructType struct && source instanceof StructVector fields) {
            return conformStruct(path + ".", struct, fields);
        }
        if (type instanceof ArrayType array && source.type() instanceof ArrayType) {
            ListVector list = (ListVector) source;
            return new ListVector(type, conform(path + ".element", array.element(), list.elements()), list);
        }
        if (type instanceof MapType map && source.type() instanceof MapType) {
            ListVector list = (ListVector) source;
            return new ListVector(type, conform(path, map.entry(), list.elements()), list);
        }
        if (!Schemas.widens(source.type(), type)) {
            throw new TypeConflictException(path, type, source.type());
        }
        Vector wider = Vector.of(type);
        for (int row = 0; row < source.size(); row++) {
            Values.append(wider, Values.get(source, row));
        }
        return wider;
    }
}
