package io.alluvium.internal.expressions;

import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.List;

/**
 * AND or OR over any number of conditions. One term can decide it; failing that, a null term makes it null.
 *
 * @param deciding the value that decides: true for OR, false for AND
 */
record Junction(boolean deciding, List<Expression> operands) implements Expression {
    static Expression of(boolean deciding, List<Expression> terms) {
        return new Junction(deciding, terms).folded();
    }

    @Override
    public Vector evaluate(StructVector rows) {
        int decision = deciding ? 1 : 0;
        boolean[] decided = new boolean[rows.size()];
        boolean[] unknown = new boolean[rows.size()];
        for (Expression term : operands) {
            Operand values = new Operand(term, rows);
            for (int row = 0; row < decided.length; row++) {
                boolean isNull = values.isNull(row);
                unknown[row] |= isNull;
                decided[row] |= !isNull && values.number(row) == decision;
            }
        }
        IntVector result = Operand.newConditions();
        for (int row = 0; row < decided.length; row++) {
            if (unknown[row] && !decided[row]) {
                result.appendNull();
            } else {
                result.append(decided[row] ? decision : 1 - decision);
            }
        }
        return result;
    }
}
