package io.alluvium.internal.jobs.flink;

import static org.apache.flink.configuration.CheckpointingOptions.CHECKPOINTING_INTERVAL;
import static org.apache.flink.configuration.DeploymentOptions.PROGRAM_CONFIG_ENABLED;
import static org.apache.flink.configuration.DeploymentOptions.PROGRAM_CONFIG_WILDCARDS;

import com.google.common.collect.Sets;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Phrase;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.text.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.flink.client.program.MutatedConfigurationException;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.ReadableConfig;

/** The options that a job sets in code, which a managed Flink forbids even where they change nothing. */
record ProgramOptions(ReadableConfig cluster) {
    /** Leaves out the options that the cluster has already, in any spelling or by default. */
    Configuration differing(Configuration wanted) {
        Configuration differing = new Configuration(wanted);
        Map<String, String> given = cluster.toMap();
        wanted.toMap().forEach((key, value) -> {
            ConfigOption<?> option = FlinkOptions.known(key);
            if (option == null
                    ? value.equals(given.get(key))
                    : Objects.equals(wanted.get(option), cluster.get(option))) {
                differing.removeKey(key);
            }
        });
        return differing;
    }

    boolean allows(String key) {
        return cluster.get(PROGRAM_CONFIG_ENABLED)
                || cluster.get(PROGRAM_CONFIG_WILDCARDS).contains(key);
    }

    /** What is left after {@link #check}: Flink respells some values for every job, and then compares them as text. */
    static UsageException respelt(MutatedConfigurationException refusal) {
        return new UsageException(
                "This Flink lets no job set its own options, as " + PROGRAM_CONFIG_ENABLED.key()
                        + " is false, and takes its own spelling of a value for a change. Give each of these the second spelling, outside the job:\n"
                        + String.valueOf(refusal.getMessage()).lines().skip(1).collect(Collectors.joining("\n")),
                refusal);
    }

    /** Refuses what Flink would, in words that say what to do. */
    void check(ReadableConfig program) {
        Map<String, String> given = cluster.toMap();
        Map<String, String> wanted = program.toMap();
        List<String> keys = Sets.union(given.keySet(), wanted.keySet()).stream()
                .filter(key -> !Objects.equals(given.get(key), wanted.get(key)) && !allows(key))
                .sorted()
                .toList();
        if (keys.isEmpty()) {
            return;
        }
        Phrase list = Phrase.of(
                "Set these outside the job, in the cluster's or the application's configuration, and submit it again:");
        for (String key : keys) {
            String value = wanted.get(key);
            Object shown = GlobalConfiguration.isSensitive(key) ? Phrase.of("as given to %s", Option.FLINK) : value;
            list = value == null
                    ? Phrase.of("%s\n  %s must not be set", list, key)
                    : Phrase.of("%s\n  %s: %s", list, key, shown);
        }
        Duration interval = cluster.getOptional(CHECKPOINTING_INTERVAL).orElse(Duration.ZERO);
        if (keys.contains(CHECKPOINTING_INTERVAL.key())
                && wanted.containsKey(CHECKPOINTING_INTERVAL.key())
                && !interval.isZero()) {
            list = Phrase.of(
                    "%s\nOr keep the cluster's interval, with %s",
                    list, Option.COMMIT_INTERVAL.with(Durations.format(interval)));
        }
        throw new UsageException(
                Problem.of("This Flink lets no job set its own options, as %s is false.", PROGRAM_CONFIG_ENABLED.key())
                        .remedy(list));
    }
}
