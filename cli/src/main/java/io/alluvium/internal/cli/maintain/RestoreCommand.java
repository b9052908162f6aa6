package io.alluvium.internal.cli.maintain;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.cli.shell.VersionChoice;
import io.alluvium.internal.compaction.repair.Restorer;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "restore", description = "Puts an earlier version's rows, schema and offsets back, in one new commit.")
public final class RestoreCommand implements Action {
    @Mixin
    private TableArgument argument = new TableArgument();

    @Mixin
    private VersionChoice version = new VersionChoice();

    @Option(names = "--keep-offsets", description = "Leaves the offsets, so that later messages are not read again.")
    private boolean keepOffsets;

    @Option(names = "--dry-run", description = "Says what would change. Changes nothing.")
    private boolean dryRun;

    @Override
    public void run(Terminal terminal) {
        Table table = argument.open();
        long wanted = version.in(table);
        Restorer restore = new Restorer(table, keepOffsets);
        Restorer.Difference difference = restore.plan(wanted);
        if (dryRun) {
            terminal.print("Would restore version " + wanted + ".");
        } else {
            CommitResult result = restore.to(wanted);
            terminal.print(
                    result.committed()
                            ? "Restored version " + wanted + " as version " + result.version() + "."
                            : "The table already is as it was in version " + wanted + ".");
            Settings settings = result.snapshot().settings();
            if (!settings.get(Settings.STATS_COLUMNS)
                    .equals(difference.current().settings().get(Settings.STATS_COLUMNS))) {
                terminal.print(
                        "The setting stats-columns named a column that is gone, so it is back to that version's.");
            }
        }
        describe(terminal, difference);
    }

    private void describe(Terminal terminal, Restorer.Difference difference) {
        TableSnapshot current = difference.current();
        TableSnapshot target = difference.target();
        terminal.print("Rows: " + Text.count(current.liveRows()) + " before, " + Text.count(target.liveRows())
                + " after. Files: " + Text.count(difference.added().size()) + " put back, "
                + Text.count(difference.removed().size()) + " removed.");
        if (!current.schema().equals(target.schema())) {
            terminal.print("Schema: back to " + target.schema() + ".");
        }
        for (String pipeline : Progress.pipelines(current)) {
            terminal.print("Pipeline '" + pipeline + "': a running copy stops. Started again, it "
                    + (keepOffsets
                            ? "carries on where it was."
                            : "reads on from the offsets of version " + target.version() + "."));
        }
    }
}
