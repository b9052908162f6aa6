package io.alluvium.internal.expressions;

import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;

record IsNull(Expression value) implements Expression.Unary {
    static Expression of(Expression value) {
        return new IsNull(value).folded();
    }

    @Override
    public Vector evaluate(StructVector rows) {
        Operand values = new Operand(value, rows);
        IntVector result = Operand.newConditions();
        for (int row = 0; row < rows.size(); row++) {
            result.append(values.isNull(row) ? 1 : 0);
        }
        return result;
    }
}
