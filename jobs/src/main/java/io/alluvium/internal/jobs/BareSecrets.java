package io.alluvium.internal.jobs;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Flink logs a job's arguments and may show them in its web UI, and we cannot stop that; so we warn. */
final class BareSecrets {
    private static final Pattern SECRET_KEY = Pattern.compile(
            "password|secret|token$|jaas\\.config|user\\.info|keystore\\.key$", Pattern.CASE_INSENSITIVE);

    private BareSecrets() {}

    /** A warning for each secret that is written out in the arguments. */
    static List<String> in(ParseResult call) {
        return call.matchedOptionsSet().stream()
                .filter(option ->
                        option.typeInfo().isMap() && !option.longestName().equals("--flink"))
                .flatMap(option -> option.<Map<String, String>>getValue().entrySet().stream()
                        .filter(entry -> SECRET_KEY.matcher(entry.getKey()).find())
                        .filter(entry -> !entry.getValue().contains("${"))
                        .map(entry -> warning(option, entry.getKey())))
                .toList();
    }

    private static String warning(OptionSpec option, String key) {
        return "warning: Flink may log the value of " + option.longestName() + " " + key + " and show it in its web UI."
                + " Put the secret in an environment variable, and write '${NAME}' in its place.";
    }
}
