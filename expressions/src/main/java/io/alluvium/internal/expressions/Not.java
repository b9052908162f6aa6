package io.alluvium.internal.expressions;

import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.List;

/** The opposite of a condition. That of null is null. */
record Not(Expression condition) implements Expression {
    static Expression of(Expression condition) {
        return new Not(condition).folded();
    }

    @Override
    public List<Expression> operands() {
        return List.of(condition);
    }

    @Override
    public Vector evaluate(StructVector rows) {
        Operand values = new Operand(condition, rows);
        IntVector result = Operand.newConditions();
        for (int row = 0; row < rows.size(); row++) {
            if (values.isNull(row)) {
                result.appendNull();
            } else {
                result.append(values.number(row) == 0 ? 1 : 0);
            }
        }
        return result;
    }
}
