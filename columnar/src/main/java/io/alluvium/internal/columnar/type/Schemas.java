package io.alluvium.internal.columnar.type;

import static io.alluvium.internal.columnar.type.PrimitiveType.BYTE;
import static io.alluvium.internal.columnar.type.PrimitiveType.DATE;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.FLOAT;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.SHORT;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP_NTZ;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** How a schema grows. Existing fields keep their place, spelling and nullability; new ones are appended, nullable. */
public final class Schemas {
    private static final List<DataType> WHOLE_NUMBERS = List.of(BYTE, SHORT, INTEGER, LONG);

    private Schemas() {}

    /** Whether {@code to} is another type that holds every value of {@code from} exactly. */
    public static boolean widens(DataType from, DataType to) {
        int rank = WHOLE_NUMBERS.indexOf(from);
        if (rank >= 0 && to instanceof DecimalType decimal) {
            return decimal.precision() - decimal.scale() >= (from == LONG ? 20 : 10);
        }
        if (rank >= 0) {
            return WHOLE_NUMBERS.indexOf(to) > rank || (to == DOUBLE && from != LONG);
        }
        if (from instanceof DecimalType narrow && to instanceof DecimalType wide) {
            return !narrow.equals(wide)
                    && wide.scale() >= narrow.scale()
                    && wide.precision() - wide.scale() >= narrow.precision() - narrow.scale();
        }
        return (from == FLOAT && to == DOUBLE) || (from == DATE && to == TIMESTAMP_NTZ);
    }

    /**
     * Returns the least schema that holds rows of both as they are. A column without a unit takes on one that comes.
     *
     * @param widening whether a column of {@code existing} may take a wider type
     * @throws TypeConflictException if there is none
     */
    public static StructType merge(StructType existing, StructType incoming, boolean widening) {
        return mergeFields("", existing, incoming, widening);
    }

    /**
     * The schema for rows of both that are yet to be stored: the wider types and the finer units, whichever comes first.
     *
     * @throws TypeConflictException if there is none
     */
    public static StructType union(StructType first, StructType second) {
        StructType finest = inFinerUnits(second, first);
        return merge(finest, inUnitsOf(finest, second), true);
    }

    /** The schema of {@code rows} once their numbers are scaled to the units of the {@code columns}. */
    public static StructType inUnitsOf(StructType columns, StructType rows) {
        return (StructType) scaled(columns, rows, Unit::scalesTo);
    }

    /** As {@link #inUnitsOf}, for those of the columns whose unit is the finer one. */
    public static StructType inFinerUnits(StructType columns, StructType rows) {
        return (StructType) scaled(columns, rows, (from, to) -> from.scalesTo(to) && to.nanos() < from.nanos());
    }

    /** The type of the innermost elements of an array or values of a map, or else the type itself. */
    public static DataType innermost(DataType type) {
        return holdsLists(type)
                ? innermost(type.children().get(type.children().size() - 1).type())
                : type;
    }

    private static boolean holdsLists(DataType type) {
        return type.layout() == DataType.Layout.LISTS;
    }

    private static DataType scaled(DataType columns, DataType rows, BiPredicate<Unit, Unit> scales) {
        if (!(innermost(columns) instanceof StructType wanted && innermost(rows) instanceof StructType given)) {
            return rows;
        }
        List<Field> fields = new ArrayList<>(given.fields());
        fields.replaceAll(field -> {
            Field column = wanted.find(field.name()).orElse(field);
            return scales.test(field.unit(), column.unit())
                    ? field.withUnit(column.unit()).withType(withInnermost(field.type(), innermost(column.type())))
                    : field.withType(scaled(column.type(), field.type(), scales));
        });
        return withInnermost(rows, new StructType(fields));
    }

    private static DataType withInnermost(DataType type, DataType inner) {
        if (!holdsLists(type)) {
            return inner;
        }
        List<Field> parts = new ArrayList<>(type.children());
        Field last = parts.remove(parts.size() - 1);
        parts.add(last.withType(withInnermost(last.type(), inner)));
        return type.withChildren(parts);
    }

    private static Unit mergeUnits(String path, Field existing, Field incoming) {
        Unit stored = existing.unit();
        Unit given = incoming.unit();
        if (given.isNone() || given.equals(stored) || (given.isText() && stored.isText())) {
            return stored;
        }
        // Each unit comes in one type, so a column of another type was filled with something else.
        if (stored.isNone() && innermost(existing.type()).equals(innermost(incoming.type()))) {
            return given;
        }
        throw new TypeConflictException(path, existing, incoming);
    }

    private static StructType mergeFields(String prefix, StructType existing, StructType incoming, boolean widening) {
        if (existing.equals(incoming)) {
            return existing;
        }
        List<Field> fields = new ArrayList<>(existing.fields());
        for (Field field : incoming.fields()) {
            int index = existing.indexOf(field.name());
            if (index < 0) {
                fields.add(field.asNullable());
            } else {
                Field old = existing.field(index);
                String path = prefix + old.name();
                Unit unit = mergeUnits(path, old, field);
                fields.set(index, old.withUnit(unit).withType(mergeTypes(path, old.type(), field.type(), widening)));
            }
        }
        return new StructType(fields);
    }

    private static DataType mergeTypes(String path, DataType existing, DataType incoming, boolean widening) {
        if (existing.isNested() && existing.kind() == incoming.kind()) {
            StructType merged = mergeFields(path + ".", existing.asStruct(), incoming.asStruct(), widening);
            return existing.withChildren(merged.fields());
        }
        if (existing.equals(incoming) || widens(incoming, existing)) {
            return existing;
        }
        DataType common = widening ? leastCommon(existing, incoming) : null;
        if (common == null) {
            throw new TypeConflictException(path, existing, incoming);
        }
        return common;
    }

    /** A third type, where neither holds the other, keeps the result from depending on which of several came first. */
    public static @Nullable DataType leastCommon(DataType existing, DataType incoming) {
        if (widens(existing, incoming)) {
            return incoming;
        }
        if (widens(existing, DOUBLE) && widens(incoming, DOUBLE)) {
            return DOUBLE;
        }
        DecimalType first = asDecimal(existing);
        DecimalType second = asDecimal(incoming);
        if (first == null || second == null) {
            return null;
        }
        int scale = Math.max(first.scale(), second.scale());
        int precision = scale + Math.max(first.precision() - first.scale(), second.precision() - second.scale());
        return precision > DecimalType.MAX_PRECISION ? null : new DecimalType(precision, scale);
    }

    private static @Nullable DecimalType asDecimal(DataType type) {
        if (WHOLE_NUMBERS.contains(type)) {
            return new DecimalType(type == LONG ? 20 : 10, 0);
        }
        return type instanceof DecimalType decimal ? decimal : null;
    }
}
