package io.alluvium.internal.cli.maintain;

import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.ProgressLine;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.compaction.Compactor;
import io.alluvium.internal.compaction.Limits;
import io.alluvium.internal.compaction.PartitionFilter;
import io.alluvium.internal.compaction.Request;
import io.alluvium.internal.compaction.Summary;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.rewrite.RewriterPool;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.compact.PlanLine;
import io.alluvium.internal.jobs.compact.PlanOptions;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rowgroups.Clustering;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** What {@code reorganize}, {@code rebuild} and {@code optimize} share: they run the job's policy in this process. */
final class Rewriting {
    @Mixin
    private TableArgument argument = new TableArgument();

    @Mixin
    private PlanOptions options = new PlanOptions();

    @Mixin
    private Output output = new Output();

    void run(Terminal terminal, Goal goal) throws IOException, InterruptedException {
        run(terminal, goal, null);
    }

    /** @param zorder the columns as typed, if the rows are to be sorted by them */
    void run(Terminal terminal, Goal goal, @Nullable List<String> zorder) throws IOException, InterruptedException {
        Table table = argument.open();
        TableSnapshot snapshot = table.snapshot();
        snapshot.checkWritable();
        PartitionFilter partitions = PartitionFilter.parse(options.partitions(), snapshot);
        Request request = zorder == null
                ? new Request(goal, partitions)
                : Request.zorder(Clustering.zorder(zorder, snapshot), partitions);
        warnIfNoneMatches(terminal, snapshot, partitions);
        StepPrinter printer = new StepPrinter(terminal, output, List.of(table.location()));
        if (options.isDryRun()) {
            printer.printPlan(PlanLine.preview(table.location(), request.preview(snapshot)));
            return;
        }
        terminal.onInterrupt(() -> {});
        Summary summary;
        try (ProgressLine progress = terminal.progress("Rewriting")) {
            summary = new Compactor(table, new RewriterPool(table.memory(), progress::add), printer)
                    .run(request, Limits.until(terminal::isInterrupted));
        }
        printer.finish(summary.complete());
        if (!summary.complete()) {
            throw stoppedEarly();
        }
        if (!summary.failures().isEmpty()) {
            throw new AlluviumException(
                    Summary.describeFailures(summary.failures().size()));
        }
    }

    static AlluviumException stoppedEarly() {
        return new AlluviumException("Stopped before the end. What was committed stays, and no row is lost.");
    }

    static void warnIfNoneMatches(Terminal terminal, TableSnapshot snapshot, PartitionFilter partitions) {
        if (!partitions.equals(PartitionFilter.ALL)
                && snapshot.files().stream().map(DataFile::partition).noneMatch(partitions)) {
            terminal.warn("No partition of " + snapshot.table().location()
                    + " matches --partition. 'alluvium rowgroups' lists them.");
        }
    }
}
