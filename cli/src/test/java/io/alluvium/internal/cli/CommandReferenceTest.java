package io.alluvium.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.shell.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The reference in docs/commands.md is made from the commands themselves. {@code -Ddocs.update} rewrites it. */
class CommandReferenceTest {
    private static final Path PAGE = Path.of("../docs/commands.md");
    private static final String HEADING = "## Reference\n";

    private final List<CommandSpec> commands = new Shell(Alluvium.commands())
            .parser().getSubcommands().values().stream()
                    .map(CommandLine::getCommandSpec)
                    .toList();

    @Test
    void theReferenceIsCurrent() throws IOException {
        String page = Files.readString(PAGE);
        String current = page.substring(0, page.indexOf(HEADING)) + reference();
        if (System.getProperty("docs.update") != null) {
            Files.writeString(PAGE, current);
        }
        assertThat(PAGE).as("the page, which -Ddocs.update rewrites").hasContent(current);
    }

    @Test
    void everyCommandAndOptionSaysWhatItDoes() {
        for (CommandSpec command : commands) {
            assertThat(command.usageMessage().description()).as(command.name()).isNotEmpty();
            for (ArgSpec argument : arguments(command)) {
                assertThat(argument.description())
                        .as("%s %s", command.name(), spelling(argument))
                        .isNotEmpty();
            }
        }
    }

    private String reference() {
        StringBuilder text = new StringBuilder(HEADING + "\n| Command | Does |\n| --- | --- |\n");
        for (CommandSpec command : commands) {
            text.append("| [`%1$s`](#%1$s) | %2$s |\n"
                    .formatted(command.name(), prose(command.usageMessage().description()[0])));
        }
        for (CommandSpec command : commands) {
            String synopsis = command.commandLine()
                    .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                    .getHelp()
                    .abbreviatedSynopsis()
                    .strip();
            text.append("\n### %s\n\n`%s`\n\n%s\n\n| Argument | Meaning |\n| --- | --- |\n"
                    .formatted(
                            command.name(),
                            synopsis,
                            prose(command.usageMessage().description())));
            for (ArgSpec argument : arguments(command)) {
                text.append("| `%s` | %s |\n"
                        .formatted(spelling(argument).replace("|", "\\|"), prose(argument.description())));
            }
        }
        return text.toString();
    }

    private static List<ArgSpec> arguments(CommandSpec command) {
        List<ArgSpec> arguments = new ArrayList<>(command.positionalParameters());
        arguments.addAll(command.options());
        arguments.removeIf(argument -> argument.inherited() || argument.hidden());
        return arguments;
    }

    private static String spelling(ArgSpec argument) {
        if (argument instanceof OptionSpec option) {
            return option.longestName() + (option.typeInfo().isBoolean() ? "" : " " + option.paramLabel());
        }
        return argument.paramLabel();
    }

    private static String prose(String... lines) {
        return String.join(" ", lines).replace("|", "\\|").replace("<", "\\<").replace("*", "\\*");
    }
}
