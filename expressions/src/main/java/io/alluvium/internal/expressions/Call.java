package io.alluvium.internal.expressions;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function that works on objects, a row at a time: everything that is too rare to deserve a loop of its own.
 *
 * @param seesNulls whether the body runs when an argument is null; otherwise the result is null
 */
record Call(DataType type, List<Expression> operands, boolean seesNulls, Body body) implements Expression {
    interface Body {
        /** May throw for a value out of range, which gives null. */
        @Nullable
        Object apply(List<Object> arguments);
    }

    static Expression of(DataType type, List<Expression> arguments, Body body) {
        return new Call(type, arguments, false, body).folded();
    }

    static Expression seeingNulls(DataType type, List<Expression> arguments, Body body) {
        return new Call(type, arguments, true, body).folded();
    }

    @Override
    public Vector evaluate(StructVector rows) {
        Operand[] columns =
                operands.stream().map(operand -> new Operand(operand, rows)).toArray(Operand[]::new);
        Object[] values = new Object[columns.length];
        List<Object> arguments = Arrays.asList(values);
        Vector result = Vector.of(type);
        for (int row = 0; row < rows.size(); row++) {
            for (int index = 0; index < columns.length; index++) {
                values[index] = columns[index].value(row);
            }
            try {
                Values.append(result, seesNulls || !arguments.contains(null) ? body.apply(arguments) : null);
            } catch (ArithmeticException | DateTimeException | IllegalArgumentException outOfRange) {
                result.appendNull();
            }
        }
        return result;
    }
}
