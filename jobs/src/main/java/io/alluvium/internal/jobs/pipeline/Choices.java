package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.table.settings.ColumnList;
import io.alluvium.internal.text.Sizes;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the values of options, as people type them. */
public final class Choices {
    private static final long LEAST_MEMORY = 1 << 20;

    private Choices() {}

    /** Whether the value is the first of two words. */
    public static boolean isFirst(String option, String value, String first, String second) {
        String word = value.strip().toLowerCase(Locale.ROOT).replace('_', '-');
        word = switch (word) {
            case "true", "yes" -> "on";
            case "false", "no" -> "off";
            default -> word;
        };
        if (!word.equals(first) && !word.equals(second)) {
            throw new UsageException(option + " takes " + first + " or " + second + ", not '" + value + "'.");
        }
        return word.equals(first);
    }

    public static List<String> names(@Nullable String list) {
        return list == null
                ? List.of()
                : ColumnList.parse(list).stream().distinct().toList();
    }

    /** The bytes of {@code --memory}. */
    public static long memory(String size) {
        long bytes = parse("--memory", size, Sizes::parse);
        if (bytes < LEAST_MEMORY) {
            throw new UsageException("--memory is " + size + ", but must be at least 1MB.");
        }
        return bytes;
    }

    /** Names the option in the parser's complaint. */
    public static <T> T parse(String option, String value, Function<String, T> parser) {
        try {
            return parser.apply(value);
        } catch (UsageException | IllegalArgumentException e) {
            throw new UsageException(option + ": " + e.getMessage(), e);
        }
    }
}
