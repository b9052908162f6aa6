package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Phrase;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts environment variables into option values, so that no secret has to stand in a file or on a command line. */
public record Environment(Map<String, String> variables) {
    private static final Pattern REFERENCE = Pattern.compile("\\$(\\$)?\\{([A-Za-z_]\\w*)(?::-([^}]*))?}");

    public static Environment ofProcess() {
        return new Environment(System.getenv());
    }

    /** Replaces <code>${NAME}</code> and <code>${NAME:-default}</code>; a doubled dollar sign keeps one as text. */
    public String expand(String text, Object place) {
        return REFERENCE.matcher(text).replaceAll(reference -> Matcher.quoteReplacement(valueOf(reference, place)));
    }

    /** A properties file's options, overridden by those that were given one by one. */
    Map<String, String> expand(@Nullable Path file, Option fileOption, Map<String, String> given, Option option) {
        Map<String, String> all =
                file == null ? new LinkedHashMap<>() : expand(TextFiles.readProperties(file, fileOption), file + ":");
        all.putAll(expand(given, option));
        return all;
    }

    /** @param place the {@link Option} that gave them, or some text */
    public Map<String, String> expand(Map<String, String> options, Object place) {
        Map<String, String> expanded = new LinkedHashMap<>();
        options.forEach((key, value) -> expanded.put(key.strip(), expand(value, Phrase.of("%s %s", place, key))));
        return expanded;
    }

    private String valueOf(MatchResult reference, Object place) {
        if (reference.group(1) != null) {
            return reference.group().substring(1);
        }
        String name = reference.group(2);
        String fallback = reference.group(3);
        String value = variables.get(name);
        if (fallback != null && (value == null || value.isEmpty())) {
            return fallback;
        }
        if (value == null) {
            throw new UsageException(Problem.of("%s: the environment variable %s is not set.", place, name)
                    .remedy("Set it, or give a default as in ${%s:-value}.", name));
        }
        return value;
    }

    @Override
    public String toString() {
        return "Environment";
    }
}
