package io.alluvium.internal.jobs.flink;

import com.google.common.base.Suppliers;
import com.google.common.reflect.ClassPath;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.UsageException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigUtils;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** Checks what a user gives with {@code --flink}, since Flink passes over any key that it does not know. */
public final class FlinkOptions {
    private static final List<String> PACKAGES =
            List.of("org.apache.flink.configuration", "org.apache.flink.client.cli");

    /** Finding them takes a look through the class path, which a job without such options is spared. */
    private static final Supplier<Map<String, ConfigOption<?>>> KNOWN = Suppliers.memoize(FlinkOptions::find);

    /** Families to which plug-ins add keys of their own. */
    private static final Pattern OPEN_ENDED = Pattern.compile("(containerized|events|external-resource|fs|gs"
            + "|high-availability|job|kubernetes|metrics|s3|security|state|traces|yarn)\\..+");

    private FlinkOptions() {}

    /** The option of the running Flink that has this key, or had it in an older release. */
    static @Nullable ConfigOption<?> known(String key) {
        return KNOWN.get().get(key);
    }

    /**
     * A sentence for each key that Flink seems not to have. It is not refused, as the cluster may be a later Flink.
     *
     * @throws UsageException if a value does not suit its key
     */
    public static List<Problem> doubts(Map<String, String> options) {
        options.forEach(FlinkOptions::checkValue);
        return options.keySet().stream()
                .filter(key -> known(key) == null && !OPEN_ENDED.matcher(key).matches())
                .sorted()
                .map(key -> Problem.of(
                        "%s is no option that Flink is known to have, so it may do nothing.%s",
                        Option.FLINK.with(key), Spelling.hint(key, KNOWN.get().keySet())))
                .toList();
    }

    /** The user's options, with those on top that a job cannot do without. */
    public static Configuration requiring(Map<String, String> options, Map<String, String> required, String purpose) {
        options.forEach((key, value) -> {
            ConfigOption<?> option = known(key);
            String wanted = required.get(option == null ? key : option.key());
            if (wanted != null && !wanted.equalsIgnoreCase(value.strip())) {
                throw new UsageException(
                        Problem.of("%s is refused: %s needs %s.", Option.FLINK.with(key + "=" + value), purpose, wanted)
                                .remedy("Leave the option out."));
            }
        });
        Configuration configuration = Configuration.fromMap(options);
        required.forEach(configuration::setString);
        return configuration;
    }

    private static void checkValue(String key, String value) {
        try {
            Optional.ofNullable(known(key)).ifPresent(Configuration.fromMap(Map.of(key, value))::get);
        } catch (IllegalArgumentException e) {
            throw new UsageException(Problem.of("%s: %s", Option.FLINK.with(key), e.getMessage()), e);
        }
    }

    private static Map<String, ConfigOption<?>> find() {
        ClassPath flink = Uncheck.get(() -> ClassPath.from(ConfigOption.class.getClassLoader()));
        Map<String, ConfigOption<?>> known = new HashMap<>();
        PACKAGES.stream()
                .flatMap(name -> flink.getTopLevelClasses(name).stream())
                .filter(type -> type.getSimpleName().endsWith("Options"))
                .flatMap(type -> ConfigUtils.getAllConfigOptions(type.load()).stream())
                .forEach(option -> {
                    known.put(option.key(), option);
                    option.fallbackKeys().forEach(older -> known.putIfAbsent(older.getKey(), option));
                });
        return known;
    }
}
