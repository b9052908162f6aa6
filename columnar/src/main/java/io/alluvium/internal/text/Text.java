package io.alluvium.internal.text;

import static java.util.stream.Collectors.joining;

import com.google.common.math.LongMath;
import io.alluvium.internal.errors.ShellWords;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;

/** Values as people read them. */
public final class Text {
    private static final List<String> SIZES = List.of("bytes", "KB", "MB", "GB", "TB", "PB", "EB");

    private Text() {}

    /** A number with its thousands grouped. */
    public static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** A number and a noun, such as "1 row" or "2,000 rows". */
    public static String count(long number, String noun) {
        return count(number) + " " + noun + (number == 1 ? "" : "s");
    }

    public static String percent(double share) {
        return Math.round(100 * share) + "%";
    }

    /** Rounded, such as "1.5 MB". */
    public static String size(long bytes) {
        int unit = LongMath.log2(Math.max(1, bytes), RoundingMode.DOWN) / 10;
        double amount = Math.scalb((double) bytes, -10 * unit);
        return String.format(Locale.ROOT, unit == 0 ? "%.0f %s" : "%.1f %s", amount, SIZES.get(unit));
    }

    /** A duration in its two largest units, such as "2h 5min". */
    public static String roughly(Duration age) {
        if (age.toDays() > 0) {
            return age.toDays() + "d " + age.toHoursPart() + "h";
        }
        if (age.toHours() > 0) {
            return age.toHours() + "h " + age.toMinutesPart() + "min";
        }
        return age.toMinutes() > 0 ? age.toMinutes() + "min " + age.toSecondsPart() + "s" : age.toMillis() / 1e3 + "s";
    }

    /** Spells out whatever a terminal would obey, line breaks included. */
    public static String line(String text) {
        return ShellWords.UNPRINTABLE.matcher(text).replaceAll(found -> Matcher.quoteReplacement(spell(found.group())));
    }

    public static String lines(String text) {
        return Arrays.stream(text.split("\r?\n", -1)).map(Text::line).collect(joining(System.lineSeparator()));
    }

    private static String spell(String code) {
        return switch (code) {
            case "\n" -> "\\n";
            case "\r" -> "\\r";
            case "\t" -> "\\t";
            default -> String.format("\\u%04x", code.codePointAt(0));
        };
    }
}
