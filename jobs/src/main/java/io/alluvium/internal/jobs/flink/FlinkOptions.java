package io.alluvium.internal.jobs.flink;

import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.UsageException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;

/** Checks what a user gives with {@code --flink}, since Flink passes over any key that it does not know. */
public final class FlinkOptions {
    /** Families to which plug-ins add keys of their own. */
    private static final Pattern OPEN_ENDED = Pattern.compile("(containerized|events|external-resource|fs|gs"
            + "|high-availability|job|kubernetes|metrics|s3|security|state|traces|yarn)\\..+");

    private FlinkOptions() {}

    /**
     * A sentence for each key that Flink seems not to have. It is not refused, as the cluster may be a later Flink.
     *
     * @throws UsageException if a value does not suit its key
     */
    public static List<String> doubts(Map<String, String> options) {
        options.forEach((key, value) -> {
            ConfigOption<?> option = KnownOptions.BY_KEY.get(key);
            if (option != null) {
                checkValue(option, key, value);
            }
        });
        return options.keySet().stream()
                .filter(key -> !KnownOptions.BY_KEY.containsKey(key)
                        && !OPEN_ENDED.matcher(key).matches())
                .sorted()
                .map(key -> "--flink " + key + " is no option that Flink is known to have, so it may do nothing."
                        + Spelling.hint(key, KnownOptions.BY_KEY.keySet()))
                .toList();
    }

    /** The user's options, with those on top that a job cannot do without. */
    public static Configuration requiring(Map<String, String> options, Map<String, String> required, String purpose) {
        options.forEach((key, value) -> {
            ConfigOption<?> option = KnownOptions.BY_KEY.get(key);
            String wanted = required.get(option == null ? key : option.key());
            if (wanted != null && !wanted.equalsIgnoreCase(value.strip())) {
                throw new UsageException("--flink " + key + "=" + value + " is refused: " + purpose + " needs " + wanted
                        + ". Leave the option out.");
            }
        });
        Configuration configuration = Configuration.fromMap(options);
        required.forEach(configuration::setString);
        return configuration;
    }

    private static void checkValue(ConfigOption<?> option, String key, String value) {
        try {
            Configuration.fromMap(Map.of(option.key(), value)).get(option);
        } catch (IllegalArgumentException e) {
            throw new UsageException("--flink " + key + ": " + e.getMessage(), e);
        }
    }
}
