package io.alluvium.internal.compaction.policy;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import io.alluvium.internal.table.settings.Setting;
import io.alluvium.internal.table.settings.Settings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Plans one round of compaction. The steps of a round are independent, and what they write may be due in the next: a
 * flushed rowgroup is merged, and merged ones are packed. Rounds come to an end, as each step leaves fewer delta files,
 * small rowgroups, deleted rows or files than it found.
 */
public record Policy(Goal goal, Settings settings, Instant now) {
    /** @param written the ids of the files that earlier rounds wrote, which a rebuild has done with */
    public Plan plan(RowgroupDirectory directory, Set<String> written) {
        List<Step> steps = new ArrayList<>();
        List<Waiting> waiting = new ArrayList<>();
        for (List<Rowgroup> rowgroups : directory.partitions().values()) {
            Plan plan = goal.rebuilds()
                    ? Plan.of(new RebuildRules(this).plan(rowgroups, written))
                    : planPartition(rowgroups);
            steps.addAll(plan.steps());
            waiting.addAll(plan.waiting());
        }
        steps.sort(comparing(Step::kind));
        return new Plan(steps, waiting);
    }

    private Plan planPartition(List<Rowgroup> rowgroups) {
        List<Rowgroup> compressed = inState(rowgroups, RowgroupState.COMPRESSED);
        Plan deltastore = new DeltastoreRules(this, compressed)
                .plan(inState(rowgroups, RowgroupState.CLOSED), inState(rowgroups, RowgroupState.OPEN));
        if (goal == Goal.TIDY_DELTASTORE) {
            return deltastore;
        }
        Set<String> taken = deltastore.steps().stream()
                .flatMap(step -> step.inputs().stream())
                .map(DataFile::path)
                .collect(toSet());
        List<Rowgroup> rest = compressed.stream()
                .filter(rowgroup -> !taken.contains(rowgroup.files().get(0).path()))
                .toList();
        MergeRules mergeRules = new MergeRules(this);
        // A command merges once, with what its moves compress. The job cannot wait for that: moves may never cease.
        boolean movesFirst = goal != Goal.COMPACT && !deltastore.steps().isEmpty();
        Plan merges = movesFirst ? Plan.EMPTY : mergeRules.plan(rest);
        List<Step> steps = new ArrayList<>(deltastore.steps());
        steps.addAll(merges.steps());
        if (!goal.reorganizes() && !movesFirst && merges.steps().isEmpty()) {
            steps.addAll(new PackRules(this, mergeRules).plan(rest));
        }
        return new Plan(
                steps,
                Stream.concat(deltastore.waiting().stream(), merges.waiting().stream())
                        .toList());
    }

    int maxRows() {
        return settings.get(Settings.ROWGROUP_MAX_ROWS);
    }

    long targetSize() {
        return settings.get(Settings.FILE_TARGET_SIZE);
    }

    String describe(Setting<?> setting) {
        return Words.setting(settings, setting);
    }

    private static List<Rowgroup> inState(List<Rowgroup> rowgroups, RowgroupState state) {
        return rowgroups.stream().filter(rowgroup -> rowgroup.state() == state).toList();
    }
}
