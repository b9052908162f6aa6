package io.alluvium.internal.expressions;

import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** IN over constants, which costs a row a binary search however long the list is. */
final class Membership implements Expression {
    private final Expression value;
    private final NavigableSet<Object> members = new TreeSet<>(Order::compare);
    private final Vector sorted;

    private Membership(Expression value, List<Object> constants) {
        this.value = value;
        members.addAll(constants);
        sorted = Vector.of(value.type());
        members.forEach(member -> Values.append(sorted, member));
    }

    /** Whatever in the list is null or no constant is compared on its own. */
    static Expression of(Expression value, List<Expression> list) {
        List<Expression> all = new ArrayList<>(List.of(value));
        all.addAll(list);
        List<Expression> typed = Coercion.forComparison(all);
        List<Object> constants = new ArrayList<>();
        List<Expression> terms = new ArrayList<>();
        for (Expression member : typed.subList(1, typed.size())) {
            if (member instanceof Literal literal && literal.value() != null) {
                constants.add(literal.value());
            } else {
                terms.add(Comparison.of("=", typed.get(0), member));
            }
        }
        terms.add(new Membership(typed.get(0), constants).folded());
        return terms.size() == 1 ? terms.get(0) : Junction.of(true, terms);
    }

    Expression value() {
        return value;
    }

    NavigableSet<Object> members() {
        return members;
    }

    @Override
    public List<Expression> operands() {
        return List.of(value);
    }

    @Override
    public Vector evaluate(StructVector rows) {
        Operand values = new Operand(value, rows);
        Order.Rows order = Order.ofRows(value.type(), values, new Operand(sorted));
        IntVector result = Operand.newConditions();
        for (int row = 0; row < rows.size(); row++) {
            if (values.isNull(row)) {
                result.appendNull();
            } else {
                result.append(contains(order, row) ? 1 : 0);
            }
        }
        return result;
    }

    private boolean contains(Order.Rows order, int row) {
        int low = 0;
        int high = sorted.size() - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int sign = order.compare(row, middle);
            if (sign == 0) {
                return true;
            }
            low = sign > 0 ? middle + 1 : low;
            high = sign < 0 ? middle - 1 : high;
        }
        return false;
    }
}
