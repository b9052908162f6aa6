package io.alluvium.internal.compaction;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.policy.Plan;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import io.alluvium.internal.table.settings.Settings;
import java.util.List;
import java.util.Map;

/**
 * How near one version of a table is to columnstore shape, in a few figures.
 *
 * @param rowgroupsByState the live ones
 * @param deletedRows those that are marked in a delete bitmap and still stored
 * @param dueSteps what the compaction job would do now, as {@code compact --dry-run} lists it
 * @param dueBytes what those steps would read
 */
public record TableShape(
        Map<RowgroupState, Long> rowgroupsByState,
        long files,
        long deltaFiles,
        long bytes,
        long liveRows,
        long deletedRows,
        long dueSteps,
        long dueBytes) {
    public static TableShape of(TableSnapshot snapshot) {
        List<DataFile> files = snapshot.files();
        Settings settings = snapshot.settings();
        Map<RowgroupState, Long> states =
                RowgroupDirectory.of(snapshot).rowgroups().stream().collect(groupingBy(Rowgroup::state, counting()));
        Plan due = new Request(Goal.COMPACT, PartitionFilter.ALL).preview(snapshot);
        return new TableShape(
                Map.copyOf(states),
                files.size(),
                files.stream()
                        .filter(file -> RowgroupDirectory.isDeltaFile(file, settings))
                        .count(),
                files.stream().mapToLong(DataFile::size).sum(),
                snapshot.liveRows(),
                files.stream().mapToLong(DataFile::deletedRows).sum(),
                due.steps().size(),
                due.bytes());
    }

    public long rowgroups(RowgroupState state) {
        return rowgroupsByState.getOrDefault(state, 0L);
    }
}
