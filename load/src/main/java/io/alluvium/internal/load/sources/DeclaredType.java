package io.alluvium.internal.load.sources;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.Conversion;
import io.alluvium.internal.schemas.rows.Form;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Converts the values of a source's field to the type that {@code --schema} declares for its column. */
record DeclaredType(Field field, Field column) {
    /** Null where one type holds the other, or no conversion leads there. */
    static @Nullable DeclaredType of(Field field, Field column) {
        boolean related = field.type().equals(column.type())
                || Schemas.widens(field.type(), column.type())
                || Schemas.widens(column.type(), field.type());
        return !related && form(field).convertsTo(form(column)) ? new DeclaredType(field, column) : null;
    }

    /** Whether the user has asked for a timestamp in place of something finer. */
    private boolean cuts() {
        return (column.type() == PrimitiveType.TIMESTAMP || column.type() == PrimitiveType.TIMESTAMP_NTZ)
                && (field.unit().isTimestamp() || field.unit().equals(Unit.TIME_TEXT));
    }

    Vector convert(Vector values, Consumer<Problem> notices) {
        if (cuts()) {
            notices.accept(Problem.of(
                    "Field %s is declared a timestamp, which ends at microseconds. Any finer digits are dropped.",
                    column.name()));
        }
        Vector converted = Vector.of(column.type());
        Conversion conversion = new Conversion(form(field), converted, column.unit(), cuts());
        try {
            for (int row = 0; row < values.size(); row++) {
                conversion.staged().appendRange(values, row, row + 1);
                conversion.store();
            }
        } catch (BadMessageException e) {
            throw new AlluviumException(e.problem().at("Field %s: ", field.name()), e);
        }
        return converted;
    }

    private static Form form(Field field) {
        return new Form(field.type(), field.unit());
    }
}
