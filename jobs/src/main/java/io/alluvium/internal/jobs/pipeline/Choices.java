package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.table.settings.ColumnList;
import io.alluvium.internal.text.Sizes;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the values of options, as people type them. An option is an {@link Option}, or else the text of a flag. */
public final class Choices {
    private static final long LEAST_MEMORY = 1 << 20;

    private Choices() {}

    /** Whether the value is the first of two words. */
    public static boolean isFirst(Object option, String value, String first, String second) {
        String word = value.strip().toLowerCase(Locale.ROOT).replace('_', '-');
        word = switch (word) {
            case "true", "yes" -> "on";
            case "false", "no" -> "off";
            default -> word;
        };
        if (!word.equals(first) && !word.equals(second)) {
            throw new UsageException(Problem.of("%s takes %s or %s, not '%s'.", option, first, second, value));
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
        long bytes = parse(Option.MEMORY, size, Sizes::parse);
        if (bytes < LEAST_MEMORY) {
            throw new UsageException(Problem.of("%s is %s, but must be at least 1MB.", Option.MEMORY, size));
        }
        return bytes;
    }

    /** Refuses the number that was given to an option, if any, unless it is in this range. */
    public static void checkRange(Object option, @Nullable Number given, long least, long most) {
        if (given != null && !(given.doubleValue() >= least && given.doubleValue() <= most)) {
            String range = most == Integer.MAX_VALUE ? "at least " + least : "from " + least + " to " + most;
            throw new UsageException(Problem.of("%s is %s, but must be %s.", option, given, range));
        }
    }

    /** Names the option in the parser's complaint. */
    public static <T> T parse(Object option, String value, Function<String, T> parser) {
        try {
            return parser.apply(value);
        } catch (UsageException e) {
            throw new UsageException(e.problem().at("%s: ", option), e);
        } catch (IllegalArgumentException e) {
            throw new UsageException(Problem.of("%s: %s", option, e.getMessage()), e);
        }
    }
}
