package io.alluvium.internal.expressions;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;
import static io.alluvium.internal.columnar.type.PrimitiveType.BOOLEAN;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import io.alluvium.internal.errors.UsageException;
import java.util.List;
import java.util.Locale;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The functions on strings. Lengths and positions count code points. */
final class TextFunctions {
    private static final CharMatcher SPACE = CharMatcher.is(' ');

    private TextFunctions() {}

    static void addTo(ImmutableMap.Builder<String, Function<Arguments, Expression>> all) {
        all.put("lower", call -> edit(call, text -> text.toLowerCase(Locale.ROOT)));
        all.put("upper", call -> edit(call, text -> text.toUpperCase(Locale.ROOT)));
        all.put("trim", call -> edit(call, SPACE::trimFrom));
        all.put("ltrim", call -> edit(call, SPACE::trimLeadingFrom));
        all.put("rtrim", call -> edit(call, SPACE::trimTrailingFrom));
        all.put("contains", call -> test(call, String::contains));
        all.put("startswith", call -> test(call, String::startsWith));
        all.put("endswith", call -> test(call, String::endsWith));
        all.put("length", TextFunctions::length);
        all.put("char_length", TextFunctions::length);
        all.put("substring", TextFunctions::substring);
        all.put("substr", TextFunctions::substring);
        all.put("concat", TextFunctions::concat);
        all.put("replace", TextFunctions::replace);
        all.put("rlike", TextFunctions::search);
        all.put("regexp_like", TextFunctions::search);
    }

    private static Expression edit(Arguments call, UnaryOperator<String> edit) {
        return Call.of(STRING, call.as(STRING), values -> edit.apply((String) values.get(0)));
    }

    private static Expression test(Arguments call, BiPredicate<String, String> test) {
        return Call.of(
                BOOLEAN, call.as(STRING, STRING), values -> test.test((String) values.get(0), (String) values.get(1)));
    }

    private static Expression length(Arguments call) {
        Call.Body length = values -> values.get(0) instanceof String text
                ? text.codePointCount(0, text.length())
                : ((byte[]) values.get(0)).length;
        return Call.of(INTEGER, call.as(call.only().type() == BINARY ? BINARY : STRING), length);
    }

    private static Expression substring(Arguments call) {
        return Call.of(STRING, call.atLeast(2, STRING, INTEGER, INTEGER), values -> {
            int[] characters = ((String) values.get(0)).codePoints().toArray();
            int position = (Integer) values.get(1);
            long start = position > 0 ? position - 1 : position < 0 ? characters.length + position : 0;
            long end = start + (values.size() > 2 ? (Integer) values.get(2) : Integer.MAX_VALUE);
            int from = (int) Math.min(Math.max(start, 0), characters.length);
            return new String(characters, from, (int) Math.max(0, Math.min(end, characters.length) - from));
        });
    }

    private static Expression concat(Arguments call) {
        List<Expression> parts =
                call.several().stream().map(part -> Cast.to(STRING, part)).toList();
        return Call.of(
                STRING, parts, values -> values.stream().map(String.class::cast).collect(joining()));
    }

    private static Expression replace(Arguments call) {
        return Call.of(STRING, call.atLeast(2, STRING, STRING, STRING), values -> {
            String text = (String) values.get(0);
            String sought = (String) values.get(1);
            return sought.isEmpty() ? text : text.replace(sought, values.size() > 2 ? (String) values.get(2) : "");
        });
    }

    private static Expression search(Arguments call) {
        List<Expression> arguments = call.as(STRING, STRING);
        if (!(arguments.get(1) instanceof Literal constant && constant.value() instanceof String regex)) {
            throw new UsageException("the pattern of RLIKE must be a constant");
        }
        Regex pattern = new Regex(regex);
        return Call.of(BOOLEAN, arguments, values -> pattern.isFoundIn((String) values.get(0)));
    }
}
