package io.alluvium.internal.expressions;

import static io.alluvium.internal.columnar.type.PrimitiveType.BOOLEAN;
import static io.alluvium.internal.columnar.type.PrimitiveType.DATE;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.UsageException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.jspecify.annotations.Nullable;

/** Turns a parse tree into typed expressions over one schema, and refuses every construct that it does not know. */
final class Binder {
    private final Syntax syntax;
    private final StructType schema;
    private final boolean lenient;
    private final Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
    private boolean readClock;
    private int depth;

    Binder(Syntax syntax, StructType schema, boolean lenient) {
        this.lenient = lenient;
        this.syntax = syntax;
        this.schema = schema;
    }

    /** Whether the expressions hold the present time, and so go stale. */
    boolean readClock() {
        return readClock;
    }

    Expression condition(ParserRuleContext part) {
        Expression condition = bind(part);
        if (condition.type() != BOOLEAN && !condition.isNullLiteral()) {
            throw new UsageException(syntax.text(part) + " is of type " + condition.type() + ", not a condition");
        }
        return Cast.to(BOOLEAN, condition);
    }

    private Expression bind(ParserRuleContext part) {
        if (part instanceof SqlBaseParser.ConstantContext constant) {
            return Constants.parse(constant, syntax);
        }
        if (Syntax.isColumn(part)) {
            return isAwaited(schema, syntax.name(part)) ? Literal.NULL : Reference.column(schema, syntax.name(part));
        }
        if (part instanceof SqlBaseParser.CurrentLikeContext) {
            return call(part.getText());
        }
        if (part instanceof SqlBaseParser.ParenthesizedExpressionContext bracketed) {
            return bind(bracketed.expression());
        }
        if (part.getChildCount() == 1 && part.getChild(0) instanceof ParserRuleContext only) {
            return bind(only);
        }
        if (++depth > Syntax.MAX_DEPTH) {
            throw Syntax.tooDeep();
        }
        Expression bound = part instanceof SqlBaseParser.PrimaryExpressionContext ? primary(part) : operator(part);
        depth--;
        return bound;
    }

    private boolean isAwaited(DataType parent, String name) {
        return lenient && parent instanceof StructType struct && struct.indexOf(name) < 0;
    }

    private Expression[] bindAll(List<? extends ParserRuleContext> parts) {
        return parts.stream().map(this::bind).toArray(Expression[]::new);
    }

    private Expression operator(ParserRuleContext part) {
        if (part instanceof SqlBaseParser.LogicalBinaryContext logical) {
            return junction(logical);
        }
        if (part instanceof SqlBaseParser.LogicalNotContext not) {
            return Not.of(condition(not.booleanExpression()));
        }
        if (part instanceof SqlBaseParser.PredicatedContext tested) {
            Expression test = test(tested.valueExpression(), tested.predicate());
            return tested.predicate().errorCapturingNot() == null ? test : Not.of(test);
        }
        if (part instanceof SqlBaseParser.ComparisonContext comparison) {
            return Comparison.of(
                    comparison.comparisonOperator().getText(), subject(comparison.left), bind(comparison.right));
        }
        if (part instanceof SqlBaseParser.ArithmeticBinaryContext binary) {
            return arithmetic(binary);
        }
        if (part instanceof SqlBaseParser.ArithmeticUnaryContext signed && signed.TILDE() == null) {
            return Arithmetic.of(signed.operator.getText(), new Literal(0, INTEGER), bind(signed.valueExpression()));
        }
        throw syntax.unsupported(part);
    }

    /** A chain of ANDs or of ORs becomes one node, so its length does not count as depth. */
    private Expression junction(SqlBaseParser.LogicalBinaryContext chain) {
        Deque<Expression> terms = new ArrayDeque<>();
        ParserRuleContext rest = chain;
        while (rest instanceof SqlBaseParser.LogicalBinaryContext link
                && link.operator.getType() == chain.operator.getType()) {
            terms.addFirst(condition(link.right));
            rest = link.left;
        }
        terms.addFirst(condition(rest));
        return Junction.of(chain.OR() != null, List.copyOf(terms));
    }

    private Expression test(ParserRuleContext left, SqlBaseParser.PredicateContext test) {
        if (test.query() != null || test.quantifier != null) {
            throw syntax.unsupported(test);
        }
        return switch (test.kind.getType()) {
            case SqlBaseLexer.NULL, SqlBaseLexer.UNKNOWN -> Comparison.isNull(subject(left));
            case SqlBaseLexer.TRUE, SqlBaseLexer.FALSE ->
                Comparison.of("<=>", condition(left), new Literal(test.TRUE() != null, BOOLEAN));
            case SqlBaseLexer.DISTINCT -> Not.of(Comparison.of("<=>", subject(left), bind(test.right)));
            case SqlBaseLexer.BETWEEN -> between(subject(left), bind(test.lower), bind(test.upper));
            case SqlBaseLexer.IN -> Membership.of(subject(left), bindAll(test.expression()));
            case SqlBaseLexer.RLIKE -> call("rlike", subject(left), bind(test.pattern));
            case SqlBaseLexer.LIKE -> Like.of(subject(left), bind(test.pattern), escape(test));
            case SqlBaseLexer.ILIKE ->
                Like.of(call("lower", subject(left)), call("lower", bind(test.pattern)), escape(test));
            default -> throw syntax.unsupported(test);
        };
    }

    private static Expression between(Expression value, Expression lower, Expression upper) {
        return Junction.of(false, List.of(Comparison.of(">=", value, lower), Comparison.of("<=", value, upper)));
    }

    private String escape(SqlBaseParser.PredicateContext like) {
        return like.escapeChar == null ? "\\" : Constants.text(like.escapeChar, syntax);
    }

    /**
     * Elsewhere double quotes mark a name. Here {@code "state" <> 'done'} would be true of every row, and so it would
     * with a name that is misspelt, or of a field that the schema does not have yet.
     */
    private Expression subject(ParserRuleContext part) {
        Expression subject = bind(part);
        if (part.start.getType() == SqlBaseLexer.DOUBLEQUOTED_STRING
                && subject instanceof Literal literal
                && (schema.indexOf(String.valueOf(literal.value())) >= 0
                        || syntax.columnsIn(part.getParent()).isEmpty())) {
            throw new UsageException(syntax.text(part) + " is text. For the column, write `" + literal.value() + "`");
        }
        return subject;
    }

    private Expression arithmetic(SqlBaseParser.ArithmeticBinaryContext binary) {
        String operator = binary.operator.getText();
        if (binary.right.start.getType() == SqlBaseLexer.INTERVAL
                && binary.right.start != binary.right.stop
                && (binary.PLUS() != null || binary.MINUS() != null)) {
            return TimeFunctions.shift(bind(binary.left), syntax.text(binary.right), binary.MINUS() != null ? -1 : 1);
        }
        return binary.CONCAT_PIPE() != null
                ? call("concat", bindAll(binary.valueExpression()))
                : Arithmetic.of(operator, bind(binary.left), bind(binary.right));
    }

    private Expression primary(ParserRuleContext part) {
        if (part instanceof SqlBaseParser.DereferenceContext access) {
            Expression base = bind(access.base);
            String name = syntax.name(access.fieldName);
            return base.isNullLiteral() || isAwaited(base.type(), name) ? Literal.NULL : Reference.field(base, name);
        }
        if (part instanceof SqlBaseParser.SubscriptContext access) {
            return CollectionFunctions.element(bind(access.value), bind(access.index), 0);
        }
        if (part instanceof SqlBaseParser.CastContext cast) {
            return Cast.to(Cast.typeNamed(cast.dataType().getText()), bind(cast.expression()));
        }
        if (part instanceof SqlBaseParser.CastByColonContext cast) {
            return Cast.to(Cast.typeNamed(cast.dataType().getText()), bind(cast.primaryExpression()));
        }
        if (part instanceof SqlBaseParser.SearchedCaseContext choice) {
            return choice(null, choice.whenClause(), choice.elseExpression);
        }
        if (part instanceof SqlBaseParser.SimpleCaseContext choice) {
            return choice(subject(choice.value), choice.whenClause(), choice.elseExpression);
        }
        if (part instanceof SqlBaseParser.SubstringContext substring) {
            return call("substring", bindAll(substring.valueExpression()));
        }
        if (part instanceof SqlBaseParser.FunctionCallContext function && isPlain(function)) {
            return call(function.functionName().getText(), bindAll(function.argument));
        }
        throw syntax.unsupported(part);
    }

    private static boolean isPlain(SqlBaseParser.FunctionCallContext function) {
        return function.setQuantifier() == null
                && function.stop == function.RIGHT_PAREN(0).getSymbol();
    }

    private Expression choice(
            @Nullable Expression value,
            List<SqlBaseParser.WhenClauseContext> branches,
            @Nullable ParserRuleContext otherwise) {
        List<Expression> parts = new ArrayList<>();
        for (SqlBaseParser.WhenClauseContext branch : branches) {
            parts.add(value == null ? condition(branch.condition) : Comparison.of("=", value, bind(branch.condition)));
        }
        branches.forEach(branch -> parts.add(bind(branch.result)));
        parts.add(otherwise == null ? Literal.NULL : bind(otherwise));
        return Functions.choose(parts);
    }

    private Expression call(String function, Expression... arguments) {
        String name = function.toLowerCase(Locale.ROOT);
        if (arguments.length == 0
                && List.of("now", "current_timestamp", "current_date").contains(name)) {
            readClock = true;
            return Cast.to(name.equals("current_date") ? DATE : TIMESTAMP, new Literal(now, TIMESTAMP));
        }
        return Functions.call(new Arguments(name, List.of(arguments)));
    }
}
