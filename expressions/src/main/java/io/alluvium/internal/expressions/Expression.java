package io.alluvium.internal.expressions;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.List;

/**
 * A typed part of a predicate. Evaluation never fails: where Spark would raise an error for a row, as on an overflow
 * or a division by zero, the value is null, as with its {@code try_} functions.
 */
interface Expression {
    interface Unary extends Expression {
        Expression value();

        @Override
        default List<Expression> operands() {
            return List.of(value());
        }
    }

    /** Most are conditions. */
    default DataType type() {
        return PrimitiveType.BOOLEAN;
    }

    List<Expression> operands();

    /** A value per row, except that a {@link Literal} gives one for all. Read it through an {@link Operand}. */
    Vector evaluate(StructVector rows);

    default boolean isNullLiteral() {
        return this instanceof Literal literal && literal.value() == null;
    }

    /** Its value, if that depends on no row. */
    default Expression folded() {
        if (!operands().stream().allMatch(Literal.class::isInstance)) {
            return this;
        }
        return new Literal(Values.get(evaluate(new StructVector(StructType.of(), List.of(), 1)), 0), type());
    }
}
