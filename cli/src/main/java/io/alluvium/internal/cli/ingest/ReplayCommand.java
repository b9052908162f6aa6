package io.alluvium.internal.cli.ingest;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.cli.shell.Text;
import io.alluvium.internal.jobs.pipeline.DecodingOptions;
import io.alluvium.internal.jobs.replay.Replay;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "replay",
        description = {
            "Ingests a table's dead letters again, each at most once.",
            "They are decoded as ingest last did it, except where an option says otherwise."
        })
public final class ReplayCommand implements Action {
    @Mixin
    private TableArgument table = new TableArgument();

    @Mixin
    private DecodingOptions decoding = new DecodingOptions();

    @Option(names = "--dry-run", description = "Says how many letters would become rows, and changes nothing.")
    private boolean dryRun;

    @Override
    public void run(Terminal terminal) {
        Replay.Summary summary = new Replay(table.open(), decoding::over, dryRun).run();
        if (summary.replayed() + summary.stillBad() == 0) {
            terminal.print("There are no dead letters.");
            return;
        }
        terminal.print((dryRun ? "Would replay " : "Replayed ") + Text.count(summary.replayed(), "dead letter") + " as "
                + Text.count(summary.rows(), "row") + ".");
        if (summary.stillBad() > 0) {
            terminal.print("Still bad, and kept: " + Text.count(summary.stillBad(), "dead letter") + ", such as");
            summary.faults().forEach(fault -> terminal.print("  " + fault));
        }
    }
}
