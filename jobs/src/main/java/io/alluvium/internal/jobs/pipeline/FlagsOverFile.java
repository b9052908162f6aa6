package io.alluvium.internal.jobs.pipeline;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Joins a pipeline file and the flags by parsing both as one command line, on which the flags come last. */
final class FlagsOverFile {
    /** A flag also overrides the file's other way of saying the same thing. */
    private static final Map<String, String> RIVALS = Map.of(
            "--topic", "--topic-pattern",
            "--topic-pattern", "--topic",
            "--until", "--until-latest",
            "--until-latest", "--until");

    private FlagsOverFile() {}

    static IngestOptions merge(CommandSpec flags, Path file, Environment environment) {
        List<OptionSpec> given = flags.options().stream()
                .filter(option -> !option.originalStringValues().isEmpty())
                .toList();
        List<String> overridden = given.stream()
                .map(option -> RIVALS.getOrDefault(option.longestName(), ""))
                .toList();
        List<String> arguments = new ArrayList<>();
        for (PipelineFile.Entry entry : PipelineFile.read(file, flags.options(), environment)) {
            String name = entry.option().longestName();
            if (!overridden.contains(name)) {
                arguments.add(name + "=" + entry.value());
                // Parsed alone first, so that a complaint can name its line.
                IngestOptions.parse(List.of(name + "=" + entry.value()), entry.place() + ": ");
            }
        }
        for (OptionSpec option : given) {
            option.originalStringValues()
                    .forEach(value -> arguments.add(
                            option.longestName() + "=" + (option.typeInfo().isBoolean() ? option.getValue() : value)));
        }
        return IngestOptions.parse(arguments, "");
    }
}
