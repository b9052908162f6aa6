package io.alluvium.internal.cli.query;

import static io.alluvium.internal.expressions.Condition.UNKNOWN;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.expressions.Condition;
import io.alluvium.internal.expressions.Condition.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Translates the filters in DuckDB's plans. DuckDB has already made casts and collations explicit and worked out the
 * constants, so only a bare column beside a constant of its own type is taken. All else is unknown.
 *
 * @param inputs what the expressions refer to by position
 */
record PlanFilters(List<Optional<Column>> inputs) {
    private static final Map<String, String> SYMBOLS = Map.of(
            "COMPARE_EQUAL", "=",
            "COMPARE_NOTEQUAL", "<>",
            "COMPARE_LESSTHAN", "<",
            "COMPARE_LESSTHANOREQUALTO", "<=",
            "COMPARE_GREATERTHAN", ">",
            "COMPARE_GREATERTHANOREQUALTO", ">=",
            "COMPARE_NOT_DISTINCT_FROM", "<=>");

    /** A filter that DuckDB has moved into a scan, where it belongs to one column. */
    static Condition onColumn(JsonNode filter, Column column) {
        return switch (filter.path("filter_type").asText()) {
            case "CONSTANT_COMPARISON" -> compare(column, filter.path("comparison_type"), filter.path("constant"));
            case "IS_NULL" -> column.isNull();
            case "IS_NOT_NULL" -> column.isNull().not();
            case "CONJUNCTION_AND" ->
                Condition.allOf(filter.required("child_filters")
                        .valueStream()
                        .map(term -> onColumn(term, column))
                        .toList());
            case "STRUCT_EXTRACT" ->
                field(column, filter.path("child_idx").asInt(-1))
                        .map(field -> onColumn(filter.path("child_filter"), field))
                        .orElse(UNKNOWN);
            case "EXPRESSION_FILTER" -> new PlanFilters(List.of(Optional.of(column))).condition(filter.path("expr"));
            default -> UNKNOWN;
        };
    }

    static Optional<Column> field(Column parent, int index) {
        if (!(parent.type() instanceof StructType struct) || index < 0 || index >= struct.size()) {
            return Optional.empty();
        }
        Field field = struct.field(index);
        List<String> path =
                Stream.concat(parent.path().stream(), Stream.of(field.name())).toList();
        return Optional.of(new Column(path, field.type()));
    }

    Condition condition(JsonNode expression) {
        JsonNode operands = expression.path("children");
        return switch (expression.path("type").asText()) {
            case "CONJUNCTION_AND" ->
                Condition.allOf(operands.valueStream().map(this::condition).toList());
            case "CONJUNCTION_OR" ->
                Condition.anyOf(operands.valueStream().map(this::condition).toList());
            case "OPERATOR_NOT" -> condition(operands.path(0)).not();
            case "OPERATOR_IS_NULL" -> isNull(operands.path(0));
            case "OPERATOR_IS_NOT_NULL" -> isNull(operands.path(0)).not();
            case "COMPARE_IN" -> in(operands);
            case "COMPARE_NOT_IN" -> in(operands).not();
            case "COMPARE_BETWEEN" -> between(expression);
            case "BOUND_REF" ->
                column(expression)
                        .filter(flag -> flag.type() == PrimitiveType.BOOLEAN)
                        .map(flag -> flag.compare("=", true))
                        .orElse(UNKNOWN);
            default -> comparison(expression);
        };
    }

    private Condition isNull(JsonNode operand) {
        return column(operand).map(Column::isNull).orElse(UNKNOWN);
    }

    private Condition comparison(JsonNode expression) {
        String symbol = SYMBOLS.get(expression.path("type").asText());
        JsonNode left = expression.path("left");
        JsonNode right = expression.path("right");
        if (symbol == null) {
            return UNKNOWN;
        }
        return column(left).isPresent() ? compare(left, symbol, right) : compare(right, mirrored(symbol), left);
    }

    private static String mirrored(String symbol) {
        return switch (symbol) {
            case "<", "<=" -> symbol.replace('<', '>');
            case ">", ">=" -> symbol.replace('>', '<');
            default -> symbol;
        };
    }

    private Condition between(JsonNode test) {
        JsonNode input = test.path("input");
        return Condition.allOf(List.of(
                compare(input, test.required("lower_inclusive").asBoolean() ? ">=" : ">", test.path("lower")),
                compare(input, test.required("upper_inclusive").asBoolean() ? "<=" : "<", test.path("upper"))));
    }

    private Condition in(JsonNode operands) {
        return column(operands.path(0))
                .map(column -> {
                    List<Object> values = operands.valueStream()
                            .skip(1)
                            .flatMap(member -> constant(member, column).stream())
                            .toList();
                    return values.size() == operands.size() - 1 ? column.in(values) : UNKNOWN;
                })
                .orElse(UNKNOWN);
    }

    private Condition compare(JsonNode operand, String symbol, JsonNode other) {
        return column(operand)
                .flatMap(column -> constant(other, column).map(value -> column.compare(symbol, value)))
                .orElse(UNKNOWN);
    }

    private static Condition compare(Column column, JsonNode comparison, JsonNode constant) {
        return Optional.ofNullable(SYMBOLS.get(comparison.asText()))
                .flatMap(symbol ->
                        PlanValues.constant(constant, column.type()).map(value -> column.compare(symbol, value)))
                .orElse(UNKNOWN);
    }

    private static Optional<Object> constant(JsonNode expression, Column beside) {
        return expression.path("type").asText().equals("VALUE_CONSTANT")
                ? PlanValues.constant(expression.path("value"), beside.type())
                : Optional.empty();
    }

    private Optional<Column> column(JsonNode expression) {
        if (expression.path("type").asText().equals("BOUND_REF")) {
            return inputs.get(expression.required("index").asInt());
        }
        if (!expression.path("name").asText().equals("struct_extract")) {
            return Optional.empty();
        }
        String name = expression.at("/children/1/value/value").asText();
        return column(expression.at("/children/0"))
                .flatMap(parent -> parent.type() instanceof StructType struct
                        ? field(parent, struct.indexOf(name))
                        : Optional.empty());
    }
}
