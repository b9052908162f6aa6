package io.alluvium.internal.expressions;

import static io.alluvium.internal.columnar.type.PrimitiveType.BOOLEAN;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;

import com.google.common.collect.ImmutableSortedMap;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.UsageException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** Every function by name, and those on numbers and nulls. */
final class Functions {
    private static final Map<String, Function<Arguments, Expression>> ALL = all();

    private Functions() {}

    private static Map<String, Function<Arguments, Expression>> all() {
        ImmutableSortedMap.Builder<String, Function<Arguments, Expression>> all = ImmutableSortedMap.naturalOrder();
        all.put("isnull", call -> Comparison.isNull(call.only()));
        all.put("isnotnull", call -> Not.of(Comparison.isNull(call.only())));
        all.put("isnan", call -> Comparison.of("<=>", call.as(DOUBLE).get(0), new Literal(Double.NaN, DOUBLE)));
        all.put("coalesce", call -> coalesce(call.several()));
        all.put("nvl", call -> coalesce(call.count(2, 2)));
        all.put("ifnull", call -> coalesce(call.count(2, 2)));
        all.put("least", call -> pick(Coercion.forComparison(call.several()), BinaryOperator.minBy(Order::compare)));
        all.put("greatest", call -> pick(Coercion.forComparison(call.several()), BinaryOperator.maxBy(Order::compare)));
        all.put("nullif", call -> call.both(Functions::nullIf));
        all.put("if", call -> choose(call.count(3, 3)));
        all.put("mod", call -> call.both((number, divisor) -> Arithmetic.of("%", number, divisor)));
        all.put("abs", call -> absolute(call.only()));
        all.put("floor", call -> round(call.only(), 0, RoundingMode.FLOOR));
        all.put("ceil", call -> round(call.only(), 0, RoundingMode.CEILING));
        all.put("round", call -> round(call.count(1, 2).get(0), places(call.values()), RoundingMode.HALF_UP));
        TextFunctions.addTo(all);
        TimeFunctions.addTo(all);
        CollectionFunctions.addTo(all);
        return all.buildOrThrow();
    }

    static Set<String> names() {
        return ALL.keySet();
    }

    static Expression call(Arguments call) {
        Function<Arguments, Expression> function = ALL.get(call.function());
        if (function == null) {
            String hint = Spelling.hint(call.function(), names());
            throw new UsageException("the function " + call.function() + " is not supported."
                    + (hint.isEmpty() ? " These are: " + String.join(", ", names()) : hint));
        }
        return function.apply(call);
    }

    /** Takes conditions, a result for each, and one for when none is true. The first that is true decides. */
    static Expression choose(List<Expression> parts) {
        int count = parts.size() / 2;
        List<Expression> results = parts.subList(count, parts.size());
        List<Expression> operands = new ArrayList<>();
        parts.subList(0, count).forEach(condition -> operands.add(Cast.to(BOOLEAN, condition)));
        operands.addAll(Coercion.toCommon(results));
        return Call.seeingNulls(Coercion.common(results), operands, values -> {
            int chosen = values.subList(0, count).indexOf(true);
            return values.get(count + (chosen < 0 ? count : chosen));
        });
    }

    private static Expression coalesce(List<Expression> candidates) {
        return pick(candidates, (first, unused) -> first);
    }

    /** One of the values that are not null. */
    private static Expression pick(List<Expression> candidates, BinaryOperator<Object> choice) {
        Call.Body body = values ->
                values.stream().filter(Objects::nonNull).reduce(choice).orElse(null);
        return Call.seeingNulls(Coercion.common(candidates), Coercion.toCommon(candidates), body);
    }

    private static Expression nullIf(Expression value, Expression other) {
        return choose(List.of(Comparison.of("=", value, other), Literal.NULL, value));
    }

    private static Expression absolute(Expression number) {
        Expression negated = Arithmetic.of("-", new Literal(0, INTEGER), number);
        Expression isNegative = Comparison.of("<", number, new Literal(0, INTEGER));
        return choose(List.of(isNegative, number.type().isWhole() ? negated : Cast.to(number.type(), negated), number));
    }

    private static int places(List<Expression> arguments) {
        if (arguments.size() == 1) {
            return 0;
        }
        if (arguments.get(1) instanceof Literal constant
                && constant.value() instanceof Integer places
                && Math.abs((long) places) <= DecimalType.MAX_PRECISION) {
            return places;
        }
        throw new UsageException("the places of round must be a constant from -38 to 38");
    }

    private static Expression round(Expression value, int places, RoundingMode mode) {
        Expression number = value.type().isNumeric() ? value : Cast.to(DOUBLE, value);
        DataType type = number.type() instanceof DecimalType decimal
                ? new DecimalType(Math.min(DecimalType.MAX_PRECISION, decimal.precision() + 1), decimal.scale())
                : number.type();
        return Call.of(type, List.of(number), values -> {
            Number given = (Number) values.get(0);
            if (!Double.isFinite(given.doubleValue())) {
                return given;
            }
            String digits = (given instanceof Float ? (Number) given.doubleValue() : given).toString();
            return Conversions.convert(new BigDecimal(digits).setScale(places, mode), type);
        });
    }
}
