package io.alluvium.internal.cli.shell;

import io.alluvium.internal.jobs.Release;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that every command takes. */
@Command(
        name = "alluvium",
        description = "Pours Kafka topics into Delta Lake tables and keeps them in columnstore shape.",
        synopsisSubcommandLabel = "COMMAND",
        versionProvider = RootCommand.Version.class,
        footer = "%nStart with 'alluvium demo'. 'alluvium COMMAND --help' lists a command's options.")
final class RootCommand {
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

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {Release.describe()};
        }
    }
}
