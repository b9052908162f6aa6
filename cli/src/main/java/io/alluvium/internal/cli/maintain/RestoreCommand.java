package io.alluvium.internal.cli.maintain;

import static java.util.Objects.requireNonNull;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.cli.shell.Text;
import io.alluvium.internal.compaction.repair.Restore;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.Times;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.HistoryEntry;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "restore", description = "Puts an earlier version's rows, schema and offsets back, in one new commit.")
public final class RestoreCommand implements Action {
    @Mixin
    private TableArgument argument = new TableArgument();

    @Option(names = "--version", paramLabel = "V", description = "The version, as 'history' lists it.")
    private @Nullable Long version;

    @Option(names = "--as-of", paramLabel = "TIME", description = "The last version committed by this time.")
    private @Nullable String asOf;

    @Option(names = "--keep-offsets", description = "Leaves the offsets, so that later messages are not read again.")
    private boolean keepOffsets;

    @Option(names = "--dry-run", description = "Says what would change. Changes nothing.")
    private boolean dryRun;

    @Override
    public void run(Terminal terminal) {
        if ((version == null) == (asOf == null)) {
            throw new UsageException("Give either --version or --as-of. 'alluvium history' lists the versions.");
        }
        Table table = argument.open();
        long wanted = asOf == null ? requireNonNull(version) : versionAt(table, Times.parse(asOf, "--as-of takes"));
        Restore restore = new Restore(table, keepOffsets);
        Restore.Difference difference = restore.plan(wanted);
        if (dryRun) {
            terminal.print("Would restore version " + wanted + ".");
        } else {
            CommitResult result = restore.to(wanted);
            terminal.print(
                    result.committed()
                            ? "Restored version " + wanted + " as version " + result.version() + "."
                            : "The table already is as it was in version " + wanted + ".");
        }
        describe(terminal, difference);
    }

    private void describe(Terminal terminal, Restore.Difference difference) {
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

    private static long versionAt(Table table, Instant time) {
        List<HistoryEntry> history = table.history();
        return history.stream()
                .filter(entry -> !entry.timestamp().isAfter(time))
                .findFirst()
                .orElseThrow(() -> new AlluviumException("The log of " + table.location() + " holds no version from "
                        + time + " or before. 'alluvium history' lists those that it holds."))
                .version();
    }
}
