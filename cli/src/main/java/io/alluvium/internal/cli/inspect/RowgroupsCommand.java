package io.alluvium.internal.cli.inspect;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.compaction.PartitionFilter;
import io.alluvium.internal.deltalog.versions.LogState;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "rowgroups", description = "Lists a table's rowgroups, with their states and why they are not full.")
public final class RowgroupsCommand implements Action {
    private record Row(
            @Nullable Integer rowgroup,
            String partition,
            RowgroupState state,
            long totalRows,
            long deletedRows,
            long sizeInBytes,
            int files,
            @Nullable TrimReason trimReason,
            @Nullable Transition transition,
            Instant createdTime,
            @Nullable Instant closedTime) {
        static Row of(@Nullable Integer number, Rowgroup rowgroup) {
            return new Row(
                    number,
                    rowgroup.partition().toString(),
                    rowgroup.state(),
                    rowgroup.totalRows(),
                    rowgroup.deletedRows(),
                    rowgroup.sizeInBytes(),
                    rowgroup.slices().size(),
                    rowgroup.trimReason(),
                    rowgroup.transition(),
                    rowgroup.createdTime(),
                    rowgroup.closedTime());
        }
    }

    @Mixin
    private TableArgument table = new TableArgument();

    @Mixin
    private RowgroupChoice choice = new RowgroupChoice();

    @Option(
            names = "--tombstones",
            description = "Lists each removed file that vacuum has not deleted yet, as --json always does.")
    private boolean listTombstones;

    @Mixin
    private Output output = new Output();

    @Override
    public void run(Terminal terminal) {
        TableSnapshot snapshot = table.open().snapshot();
        List<Row> rows = new ArrayList<>();
        choice.live(snapshot).forEach(entry -> rows.add(Row.of(entry.number(), entry.rowgroup())));
        // A streaming table has thousands, which would bury its rowgroups.
        boolean withTombstones = listTombstones || output.isJson();
        if (withTombstones) {
            rows.addAll(tombstones(snapshot));
        }
        if (snapshot.partitioning().isEmpty()) {
            output.onlyInJson("partition");
        }
        output.print(terminal, Row.class, rows);
        if (!withTombstones) {
            summarizeTombstones(terminal, snapshot);
        }
    }

    private List<Row> tombstones(TableSnapshot snapshot) {
        PartitionFilter chosen = choice.partitions(snapshot);
        return RowgroupDirectory.tombstones(snapshot).stream()
                .filter(tombstone -> chosen.test(tombstone.partition()))
                .map(tombstone -> Row.of(null, tombstone))
                .toList();
    }

    /** Reading many and looking each up in storage would take far longer than all the rest. */
    private void summarizeTombstones(Terminal terminal, TableSnapshot snapshot) {
        if (snapshot.removalCount() > LogState.MAX_HELD_TOMBSTONES) {
            terminal.print("TOMBSTONE: the table's log names " + Text.count(snapshot.removalCount(), "removal")
                    + ". --tombstones lists the files that vacuum has not deleted yet.");
            return;
        }
        List<Row> tombstones = tombstones(snapshot);
        if (!tombstones.isEmpty()) {
            terminal.print("TOMBSTONE: " + Text.count(tombstones.size(), "removed file") + " of "
                    + Text.count(tombstones.stream().mapToLong(Row::sizeInBytes).sum(), "byte")
                    + " for vacuum to delete. --tombstones lists them.");
        }
    }
}
