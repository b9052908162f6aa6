package io.alluvium.internal.cli;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Shell;
import io.alluvium.internal.cli.shell.Terminal;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "completion", description = "Prints a script with which bash or zsh completes commands and options.")
final class CompletionCommand implements Action {
    private enum Dialect {
        BASH,
        ZSH
    }

    @Parameters(
            arity = "0..1",
            paramLabel = "SHELL",
            description = "bash or zsh. One script serves both; load it with: source <(alluvium completion)")
    Dialect shell = Dialect.BASH;

    @Override
    public void run(Terminal terminal) {
        String script = AutoComplete.bash("alluvium", new Shell(Alluvium.commands()).parser());
        // A table may be a URI, so the generator does not take it for a path, and would forbid bash to offer any.
        terminal.print(script.replace("compopt +o default", "compopt -o default"));
    }
}
