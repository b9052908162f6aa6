package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.errors.UsageException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts environment variables into option values, so that no secret has to stand in a file or on a command line. */
public record Environment(Map<String, String> variables) {
    private static final Pattern REFERENCE = Pattern.compile("\\$(\\$)?\\{([A-Za-z_]\\w*)(?::-([^}]*))?}");

    public static Environment ofProcess() {
        return new Environment(System.getenv());
    }

    /** Replaces <code>${NAME}</code> and <code>${NAME:-default}</code>; a doubled dollar sign keeps one as text. */
    public String expand(String text, String place) {
        return REFERENCE.matcher(text).replaceAll(reference -> Matcher.quoteReplacement(valueOf(reference, place)));
    }

    public Map<String, String> expand(Map<String, String> options, String place) {
        Map<String, String> expanded = new LinkedHashMap<>();
        options.forEach((key, value) -> expanded.put(key.strip(), expand(value, place + " " + key)));
        return expanded;
    }

    private String valueOf(MatchResult reference, String place) {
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
            throw new UsageException(place + ": the environment variable " + name + " is not set. Set it, or give a"
                    + " default as in ${" + name + ":-value}.");
        }
        return value;
    }

    @Override
    public String toString() {
        return "Environment";
    }
}
