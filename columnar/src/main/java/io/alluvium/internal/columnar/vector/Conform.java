package io.alluvium.internal.columnar.vector;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.TypeConflictException;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.errors.AlluviumException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** Puts rows into the shape of another schema. */
public final class Conform {
    private Conform() {}

    /**
     * Matches fields by name, fills missing ones with nulls, widens narrower ones, scales those in another unit and leaves out the rest. The result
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
                String path = prefix + field.name();
                Unit unit = source.schema().field(index).unit();
                children.add(
                        unit.scalesTo(field.unit())
                                ? scale(path, field.type(), source.child(index), unit, field.unit())
                                : conform(path, field.type(), source.child(index)));
            }
        }
        StructVector result = new StructVector(type, children, source.size());
        result.nulls.or(source.nulls);
        return result;
    }

    private static Vector scale(String path, DataType type, Vector source, Unit from, Unit to) {
        if (type instanceof ArrayType array && source instanceof ListVector list) {
            return new ListVector(type, scale(path, array.element(), list.elements(), from, to), list);
        }
        if (type instanceof MapType map
                && source instanceof ListVector list
                && list.elements() instanceof StructVector pairs) {
            List<Vector> parts = List.of(
                    conform(path, map.key(), pairs.child(0)), scale(path, map.value(), pairs.child(1), from, to));
            return new ListVector(type, new StructVector(map.entry(), parts, pairs.size()), list);
        }
        Vector scaled = Vector.of(type);
        for (int row = 0; row < source.size(); row++) {
            Number count = (Number) Values.get(source, row);
            try {
                Values.append(scaled, count == null ? null : from.convert(count.longValue(), to));
            } catch (ArithmeticException inexact) {
                throw new AlluviumException(
                        "Field " + path + " holds " + count + " as " + from
                                + ", which the table's column cannot hold as " + to
                                + ". Round it, or give the field another name.",
                        inexact);
            }
        }
        return scaled;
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
            Object value = Values.get(source, row);
            if (value instanceof LocalDate date) {
                value = date.atStartOfDay();
            } else if (type instanceof DecimalType && value instanceof Number whole && !(value instanceof BigDecimal)) {
                value = BigDecimal.valueOf(whole.longValue());
            }
            Values.append(wider, value);
        }
        return wider;
    }
}
