package io.alluvium.internal.columnar.type;

import io.alluvium.internal.errors.AlluviumException;

/** Values of a field cannot be stored in the table's column of that name. */
public final class TypeConflictException extends AlluviumException {
    private static final long serialVersionUID = 1;
    private static final String WAYS_OUT =
            "Give the field another name, or leave it out with --columns if the table has no primary key.";

    public TypeConflictException(String message) {
        super(message);
    }

    public TypeConflictException(String path, DataType existing, DataType incoming) {
        super("Field " + path + " is " + incoming + ", but the table's column is " + existing + ". "
                + (Schemas.leastCommon(existing, incoming) != null
                        ? "Set delta.enableTypeWidening=true to widen the column; some readers refuse such a table."
                        : WAYS_OUT));
    }

    /** For fields whose units disagree. */
    TypeConflictException(String path, Field existing, Field incoming) {
        super("Field " + path + " is " + describe(incoming) + ", but the table's column is " + describe(existing) + ". "
                + (existing.unit().isNone() && incoming.unit().isTimeOfDay() && countsIn(existing.type())
                        ? "The column does not say in which unit it counts. Declare that with --schema: time-micros or"
                                + " time-nanos for a long, time-millis for either."
                        : WAYS_OUT));
    }

    private static boolean countsIn(DataType type) {
        return Schemas.innermost(type) == PrimitiveType.INTEGER || Schemas.innermost(type) == PrimitiveType.LONG;
    }

    private static String describe(Field field) {
        return field.type() + (field.unit().isNone() ? "" : " (" + field.unit() + ")");
    }
}
