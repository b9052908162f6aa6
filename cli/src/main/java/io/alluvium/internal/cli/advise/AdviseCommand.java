package io.alluvium.internal.cli.advise;

import static java.util.stream.Collectors.joining;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.table.deadletters.DeadLetters;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "advise", description = "Finds what makes a table large or slow, and gives the command that fixes it.")
public final class AdviseCommand implements Action {
    @Mixin
    private TableArgument table = new TableArgument();

    @Mixin
    private FilterColumns filters = new FilterColumns();

    @Mixin
    private Output output = new Output();

    @Override
    public void run(Terminal terminal) {
        Survey survey = new Surveyor(table.open(), filters.names()).survey();
        List<Finding> findings = survey.findings();
        DeadLetters.missing(survey.snapshot()).forEach(terminal::warn);
        if (output.isJson()) {
            output.print(terminal, Finding.class, findings);
        } else if (findings.isEmpty()) {
            terminal.notice("No advice: the table is in good shape.");
        } else {
            terminal.print(findings.stream()
                    .map(found -> found.finding() + ": " + found.evidence() + "\n    " + found.command())
                    .collect(joining("\n\n")));
        }
    }
}
