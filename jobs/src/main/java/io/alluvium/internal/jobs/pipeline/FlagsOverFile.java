package io.alluvium.internal.jobs.pipeline;

import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.errors.Wording;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * A pipeline file and the flags as one command line, on which the flags come last. It words an option that the file
 * alone has given as its key.
 *
 * @param places the file and line of each such key
 */
record FlagsOverFile(List<String> arguments, Map<String, String> places) implements Wording {
    /** A flag also overrides the file's other way of saying the same thing. */
    private static final Map<String, String> RIVALS = Map.of(
            "--topic", "--topic-pattern",
            "--topic-pattern", "--topic",
            "--until", "--until-latest",
            "--until-latest", "--until");

    static FlagsOverFile of(CommandSpec flags, Path file) {
        List<OptionSpec> given = flags.options().stream()
                .filter(option -> !option.originalStringValues().isEmpty())
                .toList();
        List<String> overridden = given.stream()
                .map(option -> RIVALS.getOrDefault(option.longestName(), ""))
                .toList();
        List<String> arguments = new ArrayList<>();
        Map<String, String> places = new HashMap<>();
        for (PipelineFile.Entry entry : new PipelineFile(file, flags.options()).read()) {
            String name = entry.option().longestName();
            if (!overridden.contains(name)) {
                arguments.add(name + "=" + entry.value());
                places.put(name, entry.option().typeInfo().isMap() ? file.toString() : entry.place());
                checkAlone(entry);
            }
        }
        for (OptionSpec option : given) {
            places.remove(option.longestName());
            option.originalStringValues()
                    .forEach(value -> arguments.add(
                            option.longestName() + "=" + (option.typeInfo().isBoolean() ? option.getValue() : value)));
        }
        return new FlagsOverFile(arguments, places);
    }

    @Override
    public Optional<String> option(Option option, @Nullable String value) {
        String place = places.get("--" + option.plain());
        return place == null
                ? COMMAND_LINE.option(option, value)
                : Optional.of(option.plain() + (value == null ? "" : ": " + value) + " (" + place + ")");
    }

    /** So that the parser's complaint can name its line. */
    private static void checkAlone(PipelineFile.Entry entry) {
        String flag = entry.option().longestName();
        try {
            IngestOptions.parse(flag + "=" + entry.value());
        } catch (ParameterException e) {
            String cause = Objects.requireNonNullElse(e.getCause(), e).getMessage();
            throw new UsageException(
                    entry.place() + ": invalid value for " + flag.substring(2) + ": " + cause + ".", e);
        }
    }
}
