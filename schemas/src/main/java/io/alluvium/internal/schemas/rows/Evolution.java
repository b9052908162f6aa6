package io.alluvium.internal.schemas.rows;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.messages.Limits;
import java.util.List;

/** The changes to a table's schema that incoming rows may cause. */
public record Evolution(boolean enabled, boolean widening, List<String> reservedColumns) {
    public static final String PAST_THE_LIMIT = "would take the table past the limit of " + Limits.COLUMNS
            + " columns. Keep fewer with --columns. An object"
            + " with ever-new keys takes few columns if --schema declares it as a map before the table has it.";

    public StructType withoutReserved(StructType schema) {
        return new StructType(schema.fields().stream()
                .filter(field -> !isReserved(field.name()))
                .toList());
    }

    /**
     * Returns the least schema that holds rows of both.
     *
     * @throws AlluviumException if there is none, or if the table may not change to it
     */
    public StructType grow(StructType existing, StructType incoming) {
        for (String name : incoming.names()) {
            if (isReserved(name)) {
                throw new AlluviumException("Field " + name + " has the name of a column that Alluvium fills itself."
                        + " Rename the field, or leave it out with --columns.");
            }
        }
        StructType grown = Schemas.merge(existing, Schemas.inUnitsOf(existing, incoming), widening);
        if (grown.equals(existing)) {
            return existing;
        }
        // A column that only learns its unit stays what it was.
        if (!enabled && !grown.toString().equals(existing.toString())) {
            throw new AlluviumException("Field " + firstChange("", existing, grown) + ", and --evolution is off."
                    + " Turn it on, or leave the field out with --columns.");
        }
        if (width(grown) > Math.max(Limits.COLUMNS, width(existing))) {
            throw new AlluviumException("Field " + firstChange("", existing, grown) + ", and " + PAST_THE_LIMIT);
        }
        return grown;
    }

    /** The columns that a value of this type takes. */
    public static int width(DataType type) {
        if (type instanceof StructType struct) {
            return struct.fields().stream()
                    .mapToInt(field -> width(field.type()))
                    .sum();
        }
        if (type instanceof MapType map) {
            return width(map.entry());
        }
        return type instanceof ArrayType array ? width(array.element()) : 1;
    }

    private boolean isReserved(String name) {
        return reservedColumns.stream().anyMatch(name::equalsIgnoreCase);
    }

    private static String firstChange(String path, DataType before, DataType after) {
        if (before instanceof StructType old && after instanceof StructType grown) {
            int index = 0;
            while (index < old.size()
                    && old.field(index).toString().equals(grown.field(index).toString())) {
                index++;
            }
            Field field = grown.field(index);
            String name = path.isEmpty() ? field.name() : path + "." + field.name();
            return index == old.size()
                    ? name + " is not in the table"
                    : firstChange(name, old.field(index).type(), field.type());
        }
        if (before instanceof ArrayType old && after instanceof ArrayType grown) {
            return firstChange(path, old.element(), grown.element());
        }
        if (before instanceof MapType old && after instanceof MapType grown) {
            return firstChange(path, old.entry(), grown.entry());
        }
        return path + " is " + after + ", but the table's column is " + before;
    }
}
