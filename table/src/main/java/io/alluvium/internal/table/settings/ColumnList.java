package io.alluvium.internal.table.settings;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Columns as options and settings list them: with commas between, and an odd name in backticks, as in Spark. A backtick
 * inside those is doubled.
 */
public final class ColumnList {
    /** Only a whole name, or a whole step of a dotted path, can be in backticks. Any other is part of the name. */
    private static final Pattern QUOTED = Pattern.compile("(?<![^\\s.,(])`((?:[^`]|``)++)`(?![^\\s.,)])");

    private static final Pattern ITEM = Pattern.compile("(?:" + QUOTED + "|[^,])++");

    /** What would be split, trimmed, or taken for a call or an option. */
    private static final Pattern ODD = Pattern.compile("[,`()]|^[-\\p{javaWhitespace}]|\\p{javaWhitespace}\\z");

    private ColumnList() {}

    /** The names, or dotted paths, that a list stands for. */
    public static List<String> parse(String text) {
        return items(text).stream().map(ColumnList::unquote).toList();
    }

    /** The list that stands for these names. */
    public static String format(List<String> names) {
        return names.stream()
                .map(name -> ODD.matcher(name).find() ? quote(name) : name)
                .collect(joining(","));
    }

    public static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    /** With their backticks, which other engines need to find in a table property. */
    public static List<String> items(String text) {
        return ITEM.matcher(text)
                .results()
                .map(MatchResult::group)
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    public static String unquote(String item) {
        return QUOTED.matcher(item)
                .replaceAll(quoted -> Matcher.quoteReplacement(quoted.group(1).replace("``", "`")));
    }
}
