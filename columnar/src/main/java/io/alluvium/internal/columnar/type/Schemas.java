package io.alluvium.internal.columnar.type;

import static io.alluvium.internal.columnar.type.PrimitiveType.BYTE;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.FLOAT;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.SHORT;

import java.util.ArrayList;
import java.util.List;

/** How a schema grows. Existing fields keep their place, spelling and nullability; new ones are appended, nullable. */
public final class Schemas {
    private static final List<DataType> WHOLE_NUMBERS = List.of(BYTE, SHORT, INTEGER, LONG);

    private Schemas() {}

    /** Whether {@code to} is another type that holds every value of {@code from} exactly. */
    public static boolean widens(DataType from, DataType to) {
        int rank = WHOLE_NUMBERS.indexOf(from);
        if (rank >= 0) {
            return WHOLE_NUMBERS.indexOf(to) > rank || (to == DOUBLE && from != LONG);
        }
        if (from instanceof DecimalType narrow && to instanceof DecimalType wide) {
            return !narrow.equals(wide)
                    && wide.scale() >= narrow.scale()
                    && wide.precision() - wide.scale() >= narrow.precision() - narrow.scale();
        }
        return from == FLOAT && to == DOUBLE;
    }

    /**
     * Returns the least schema that holds rows of both.
     *
     * @param widening whether a column of {@code existing} may take a wider type
     * @throws TypeConflictException if there is none
     */
    public static StructType merge(StructType existing, StructType incoming, boolean widening) {
        return mergeFields("", existing, incoming, widening);
    }

    private static StructType mergeFields(String prefix, StructType existing, StructType incoming, boolean widening) {
        if (existing.equals(incoming)) {
            return existing;
        }
        List<Field> fields = new ArrayList<>(existing.fields());
        for (Field field : incoming.fields()) {
            int index = existing.indexOf(field.name());
            if (index < 0) {
                fields.add(Field.nullable(field.name(), field.type()));
            } else {
                Field old = existing.field(index);
                fields.set(index, old.withType(mergeTypes(prefix + old.name(), old.type(), field.type(), widening)));
            }
        }
        return new StructType(fields);
    }

    private static DataType mergeTypes(String path, DataType existing, DataType incoming, boolean widening) {
        if (existing instanceof StructType old && incoming instanceof StructType next) {
            return mergeFields(path + ".", old, next, widening);
        }
        if (existing instanceof ArrayType old && incoming instanceof ArrayType next) {
            DataType element = mergeTypes(path + ".element", old.element(), next.element(), widening);
            return new ArrayType(element, old.containsNull());
        }
        if (existing instanceof MapType old && incoming instanceof MapType next) {
            return new MapType(
                    mergeTypes(path + ".key", old.key(), next.key(), widening),
                    mergeTypes(path + ".value", old.value(), next.value(), widening),
                    old.valueContainsNull());
        }
        if (existing.equals(incoming) || widens(incoming, existing)) {
            return existing;
        }
        if (widening && widens(existing, incoming)) {
            return incoming;
        }
        throw new TypeConflictException(path, existing, incoming);
    }
}
