package io.alluvium.internal.compaction.policy;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.rowgroups.Clustering;
import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import io.alluvium.internal.table.settings.Setting;
import io.alluvium.internal.table.settings.Settings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Plans one round of compaction. The steps of a round are independent, and what they write may be due in the next: a
 * flushed rowgroup is merged, and merged ones are packed. Rounds come to an end, as each step leaves fewer delta files,
 * small rowgroups, deleted rows, unsorted rows, cubes or files than it found.
 *
 * @param zorder if given, all that is done is to put the rows into this order
 */
public record Policy(
        Goal goal, Settings settings, Instant now, @Nullable Clustering zorder) {
    public Policy(Goal goal, Settings settings, Instant now) {
        this(goal, settings, now, null);
    }

    /** @param written the ids of the files that earlier rounds wrote, which a rebuild has done with */
    public Plan plan(RowgroupDirectory directory, Set<String> written) {
        List<Step> steps = new ArrayList<>();
        List<Waiting> waiting = new ArrayList<>();
        for (List<Rowgroup> rowgroups : directory.partitions().values()) {
            Plan plan = planPartition(rowgroups, written);
            steps.addAll(plan.steps());
            waiting.addAll(plan.waiting());
        }
        steps.sort(comparing(Step::kind));
        return new Plan(steps, waiting);
    }

    private Plan planPartition(List<Rowgroup> rowgroups, Set<String> written) {
        if (zorder != null) {
            return Plan.of(new ClusterRules(this, zorder).sortAll(rowgroups));
        }
        if (goal.rebuilds()) {
            return Plan.of(new RebuildRules(this).plan(rowgroups, written));
        }
        List<Rowgroup> compressed = inState(rowgroups, RowgroupState.COMPRESSED);
        Plan deltastore = new DeltastoreRules(
                        this, compressed.stream().filter(Policy::isUnclustered).toList())
                .plan(inState(rowgroups, RowgroupState.CLOSED), inState(rowgroups, RowgroupState.OPEN));
        Optional<Clustering> clustering = Clustering.of(settings);
        Plan moves = new Plan(
                Lists.transform(
                        deltastore.steps(),
                        step -> clustering.map(step::clustered).orElse(step)),
                deltastore.waiting());
        // A command merges once, with what its moves compress. The job cannot wait for that: moves may never cease.
        if (goal == Goal.TIDY_DELTASTORE
                || (goal != Goal.COMPACT && !moves.steps().isEmpty())) {
            return moves;
        }
        List<Rowgroup> rest = untouched(compressed, moves);
        Plan growth = clustering
                .map(wanted -> Plan.of(new ClusterRules(this, wanted).grow(rest)))
                .orElse(Plan.EMPTY);
        return moves.and(growth).and(tidy(untouched(rest, growth)));
    }

    private Plan tidy(List<Rowgroup> compressed) {
        MergeRules mergeRules = new MergeRules(this);
        List<Rowgroup> unclustered =
                compressed.stream().filter(Policy::isUnclustered).toList();
        Plan plan = mergeRules.plan(unclustered);
        plan = plan.and(Plan.of(new ReorderRules(this).plan(untouched(unclustered, plan))));
        if (!goal.reorganizes() && plan.steps().isEmpty()) {
            plan = plan.and(Plan.of(new PackRules(this, mergeRules).plan(unclustered)));
        }
        List<Rowgroup> clustered =
                compressed.stream().filter(not(Policy::isUnclustered)).toList();
        return goal == Goal.OPTIMIZE ? plan : plan.and(Plan.of(new CubeRules(this, mergeRules).plan(clustered)));
    }

    private static List<Rowgroup> untouched(List<Rowgroup> compressed, Plan plan) {
        Set<String> taken = plan.steps().stream()
                .flatMap(step -> step.inputs().stream())
                .map(DataFile::path)
                .collect(toSet());
        return compressed.stream()
                .filter(rowgroup -> !taken.contains(rowgroup.files().get(0).path()))
                .toList();
    }

    static boolean isUnclustered(Rowgroup rowgroup) {
        return Cube.of(rowgroup.files().get(0).tags()).isEmpty();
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
