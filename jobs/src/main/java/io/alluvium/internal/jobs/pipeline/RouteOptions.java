package io.alluvium.internal.jobs.pipeline;

import static io.alluvium.internal.errors.Option.DEAD_LETTERS;
import static io.alluvium.internal.errors.Option.TABLE;
import static io.alluvium.internal.errors.Option.TOPIC;
import static io.alluvium.internal.errors.Option.TOPIC_PATTERN;

import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.deadletters.DeadLetters;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code ingest} that say what goes where. */
final class RouteOptions {
    @Option(names = "--topic", paramLabel = "T", description = "The topic to read, or several with commas between.")
    private @Nullable String topic;

    @Option(
            names = "--topic-pattern",
            paramLabel = "REGEX",
            description = "Reads every topic whose whole name matches, new ones too, instead of --topic.")
    private @Nullable String pattern;

    @Option(
            names = "--table",
            paramLabel = "TABLE",
            description =
                    "The table's path or s3:// URI. It is created if it is absent. {topic} in it gives each topic its own.")
    private @Nullable String table;

    @Option(
            names = "--dead-letters",
            paramLabel = "TABLE",
            description =
                    "Where bad messages go. Default: the last one given, or the table's path + _dead_letters. {topic} in it gives each topic its own.")
    private @Nullable String deadLetters;

    @Mixin
    private StorageOptions storage = new StorageOptions();

    Route route() {
        List<String> topics = Choices.names(topic);
        if (topics.isEmpty() == (pattern == null)) {
            throw new UsageException(
                    pattern == null
                            ? Problem.of("Missing --topic. Name the topic to read, or several with --topic-pattern.")
                            : Problem.of("Give %s or %s, not both.", TOPIC, TOPIC_PATTERN));
        }
        if (table == null) {
            throw new UsageException("Missing --table. Give the table's path; it is created if it is absent.");
        }
        TableLocation main = locate(table);
        if (main.uri().getAuthority() != null && main.uri().getPath().isEmpty()) {
            throw new UsageException(Problem.of(
                    "%s needs a folder within the bucket, such as %s/events, as its dead letters are kept beside it.",
                    TABLE, main));
        }
        TableLocation letters = deadLetters == null ? null : locate(deadLetters);
        if (letters != null && (letters.uri() + "/").startsWith(main.uri() + "/")) {
            throw new UsageException(Problem.of("%s must lie outside the table's folder, %s.", DEAD_LETTERS, main));
        }
        return new Route(topics, pattern == null ? null : compile(pattern), main, letters);
    }

    private TableLocation locate(String text) {
        // A path is escaped on its way to a URI, but a URI has to be valid as it is.
        boolean uri = TableLocation.isUri(text);
        return storage.locate(uri ? text.replace(Route.PLACEHOLDER, DeadLetters.ESCAPED_TOPIC) : text);
    }

    private static Pattern compile(String regex) {
        try {
            return Pattern.compile(regex);
        } catch (PatternSyntaxException e) {
            Problem problem =
                    Problem.of("%s %s is not a regular expression: %s.", TOPIC_PATTERN, regex, e.getDescription());
            throw new UsageException(problem.remedy("Write .* for any text."), e);
        }
    }
}
