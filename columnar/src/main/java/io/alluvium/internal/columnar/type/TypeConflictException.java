package io.alluvium.internal.columnar.type;

import io.alluvium.internal.errors.AlluviumException;

/** Values of a field cannot be stored in the table's column of that name. */
public final class TypeConflictException extends AlluviumException {
    private static final long serialVersionUID = 1;

    public TypeConflictException(String path, DataType existing, DataType incoming) {
        super("Field " + path + " is " + incoming + ", but the table's column is " + existing + ". "
                + (Schemas.widens(existing, incoming)
                        ? "Set delta.enableTypeWidening=true to widen the column; some readers refuse such a table."
                        : "Give the field another name, leave it out with --columns, or write to a new table."));
    }
}
