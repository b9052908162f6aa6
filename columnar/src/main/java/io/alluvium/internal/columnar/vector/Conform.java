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
import io.alluvium.internal.errors.Problem;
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
                Unit given = source.schema().field(index).unit();
                children.add(conform(prefix + field.name(), field.type(), source.child(index), given, field.unit()));
            }
        }
        return source.withChildren(type, children);
    }

    /** The units are those of the innermost elements or values. */
    private static Vector conform(String path, DataType type, Vector source, Unit from, Unit to) {
        boolean scales = from.scalesTo(to);
        if (type.equals(source.type()) && !scales) {
            return source;
        }
        if (!type.isNested() || type.kind() != source.type().kind()) {
            return scales ? scale(path, type, source, from, to) : widen(path, type, source);
        }
        if (!(source instanceof ListVector list)) {
            return conformStruct(path + ".", (StructType) type, (StructVector) source);
        }
        if (type instanceof ArrayType array) {
            Vector elements = conform(scales ? path : path + ".element", array.element(), list.elements(), from, to);
            return list.withElements(type, elements);
        }
        MapType map = (MapType) type;
        StructVector pairs = (StructVector) list.elements();
        Vector keys = conform(path + ".key", map.key(), pairs.child(0), Unit.NONE, Unit.NONE);
        Vector values = conform(scales ? path : path + ".value", map.value(), pairs.child(1), from, to);
        return list.withElements(type, pairs.withChildren(map.entry(), List.of(keys, values)));
    }

    private static Vector scale(String path, DataType type, Vector source, Unit from, Unit to) {
        Vector scaled = Vector.of(type);
        for (int row = 0; row < source.size(); row++) {
            Number count = (Number) Values.get(source, row);
            try {
                Values.append(scaled, count == null ? null : from.convert(count.longValue(), to));
            } catch (ArithmeticException inexact) {
                Problem problem = Problem.of(
                        "Field %s holds %s as %s, which the table's column cannot hold as %s.", path, count, from, to);
                throw new AlluviumException(problem.remedy("Round it, or give the field another name."), inexact);
            }
        }
        return scaled;
    }

    private static Vector widen(String path, DataType type, Vector source) {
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
