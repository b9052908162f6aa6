package io.alluvium.internal.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimap;
import com.google.common.collect.ObjectArrays;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.Release;
import io.alluvium.internal.jobs.pipeline.WrongCalls;
import io.alluvium.internal.table.mirror.Publisher;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help;
import picocli.CommandLine.IHelpSectionRenderer;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** Parses a command line, runs its command, and turns the outcome into a message and an exit status. */
public final class Shell {
    private static final int HELP_WIDTH = 100;

    private final Multimap<String, Class<? extends Action>> byHeading;

    public Shell(Multimap<String, Class<? extends Action>> byHeading) {
        this.byHeading = byHeading;
    }

    /** Runs on the process's own streams, with the log file and the signal handlers. */
    public int runAsProcess(String... arguments) {
        Terminal terminal = new Terminal(
                new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8),
                new PrintWriter(new FileOutputStream(FileDescriptor.err), false, UTF_8),
                // Java cannot tell whether standard error is a terminal, so the launch script does.
                Boolean.getBoolean("alluvium.terminal"));
        Signals.onStop(terminal::interrupt, () -> Runtime.getRuntime().halt(ExitCode.SOFTWARE));
        return run(terminal, (root, action) -> LogFile.open(action, root.debug, terminal), arguments);
    }

    /** Runs without touching anything that the process shares. */
    public int run(Terminal terminal, String... arguments) {
        return run(terminal, (root, action) -> {}, arguments);
    }

    /** The parser of all commands. */
    public CommandLine parser() {
        return parser(new RootCommand(), byHeading.values());
    }

    private int run(Terminal terminal, BiConsumer<RootCommand, Action> prepare, String... arguments) {
        RootCommand root = new RootCommand();
        try {
            CommandLine parser = parser(root, commandsFor(arguments));
            parser.setOut(terminal.out());
            ParseResult call = parser.parseArgs(helpAsOption(arguments));
            if (CommandLine.executeHelpRequest(call) != null) {
                return ExitCode.OK;
            }
            if (!call.hasSubcommand()) {
                parser.usage(terminal.err());
                return ExitCode.USAGE;
            }
            Action action = (Action) call.subcommand().commandSpec().userObject();
            prepare.accept(root, action);
            try {
                terminal.run(action);
            } finally {
                Publisher.settle().forEach(problem -> terminal.warn(problem.toString()));
            }
            if (terminal.out().checkError()) {
                if (action.printsItsResult()) {
                    throw new AlluviumException("Standard output was closed or is full, so the result is cut short.");
                }
                terminal.warn("The command has succeeded, but standard output was closed or is full.");
            }
            return ExitCode.OK;
        } catch (ParameterException wrongCall) {
            terminal.error(WrongCalls.explain(wrongCall));
            return ExitCode.USAGE;
        } catch (Exception | Error thrown) {
            return report(thrown, terminal, root.debug);
        } finally {
            terminal.out().flush();
            terminal.err().flush();
        }
    }

    private static int report(Throwable thrown, Terminal terminal, boolean debug) {
        LoggerFactory.getLogger(Shell.class).error("The command failed", thrown);
        Failure failure = terminal.wasCutShort() ? Failure.INTERRUPTED : Failure.of(thrown);
        terminal.error(failure.message());
        if (debug) {
            terminal.notice(Throwables.getStackTraceAsString(thrown).replace("\t", "    "));
        }
        return failure.status();
    }

    /** "help ingest" means "ingest --help". */
    private static String[] helpAsOption(String... arguments) {
        return arguments.length > 0 && arguments[0].equals("help")
                ? ObjectArrays.concat(Arrays.copyOfRange(arguments, 1, arguments.length), "--help")
                : arguments;
    }

    /** Reading a command's annotations takes milliseconds, so a call that names one is spared the others. */
    private Collection<Class<? extends Action>> commandsFor(String... arguments) {
        List<Class<? extends Action>> named = byHeading.values().stream()
                .filter(command -> arguments.length > 0 && nameOf(command).equals(arguments[0]))
                .toList();
        return named.isEmpty() ? byHeading.values() : named;
    }

    private static String nameOf(Class<? extends Action> command) {
        return command.getAnnotation(Command.class).name();
    }

    private String listUnderHeadings(Help help) {
        StringBuilder list = new StringBuilder();
        byHeading.asMap().forEach((heading, group) -> {
            List<String> names = group.stream().map(Shell::nameOf).toList();
            list.append(help.createHeading("%n%s:%n", heading));
            list.append(help.commandList(Maps.filterKeys(help.subcommands(), names::contains)));
        });
        return list.toString();
    }

    private CommandLine parser(RootCommand root, Collection<Class<? extends Action>> commands) {
        CommandLine parser = WrongCalls.quietParser(root);
        parser.getCommandSpec().version(Release.describe());
        // Set before the subcommands are added, which would inherit it.
        Map<String, IHelpSectionRenderer> sections = new HashMap<>(parser.getHelpSectionMap());
        sections.remove(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING);
        sections.put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, this::listUnderHeadings);
        parser.setHelpSectionMap(sections);
        for (Class<? extends Action> command : commands) {
            CommandLine subcommand = new CommandLine(command);
            subcommand.getCommandSpec().usageMessage().sortOptions(false).abbreviateSynopsis(true);
            parser.addSubcommand(subcommand);
        }
        return parser.setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setSeparator("=")
                .setUsageHelpWidth(HELP_WIDTH)
                .setUsageHelpLongOptionsMaxWidth(HELP_WIDTH / 4);
    }

    /** The options that every command takes. */
    @Command(
            name = "alluvium",
            description = "Pours Kafka topics into Delta Lake tables and keeps them in columnstore shape.",
            synopsisSubcommandLabel = "COMMAND",
            footer = "%nStart with 'alluvium demo'. 'alluvium COMMAND --help' lists a command's options.")
    static final class RootCommand {
        @Option(
                names = {"-h", "--help"},
                usageHelp = true,
                scope = ScopeType.INHERIT,
                description = "Shows this help.")
        boolean help;

        // Not inherited: some commands have a --version of their own, for a version of the table.
        @Option(
                names = {"-V", "--version"},
                versionHelp = true,
                description = "Shows Alluvium's version.")
        boolean version;

        @Option(
                names = "--debug",
                scope = ScopeType.INHERIT,
                description = "Shows the stack trace of a failure, and logs more.")
        boolean debug;
    }
}
