package io.alluvium.internal.compaction.policy;

import io.alluvium.internal.table.rowgroups.Clustering;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.settings.Compression;
import io.alluvium.internal.table.write.WriteMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Rebuild: every row of one partition is written again, in pieces, and then the pieces' remnants are joined. With
 * {@code cluster-by} each piece becomes a cube, and without it each cube keeps the clustering that it has.
 */
record RebuildRule(Policy policy) implements Rule {
    static final Step.Kind REBUILD = new Step.Kind("rebuild", 90);
    private static final String REASON = "every row is written again, into full rowgroups";

    @Override
    public boolean serves(Goal goal) {
        return goal.rebuilds();
    }

    @Override
    public Plan plan(Round round) {
        List<Rowgroup> rowgroups = round.rowgroups();
        Set<String> written = round.written();
        List<Parcel> old = Parcel.of(rowgroups).stream()
                .filter(parcel ->
                        !written.contains(parcel.slices().get(0).file().id()))
                .toList();
        Clustering wanted = policy.clustering().orElse(null);
        if (wanted != null) {
            return Plan.of(new ClusterRule(policy, wanted, false)
                    .cut(old).stream()
                            .map(piece ->
                                    step(ClusterRule.slices(piece), REASON).clustered(wanted))
                            .toList());
        }
        List<Step> steps = new ArrayList<>(
                planUnclustered(rowgroups.stream().filter(Round::isUnclustered).toList(), written));
        for (Parcel parcel : old) {
            if (parcel.cube() != null) {
                steps.add(step(parcel.slices(), REASON).clustered(parcel.cube().clustering()));
            }
        }
        return Plan.of(steps);
    }

    private List<Step> planUnclustered(List<Rowgroup> rowgroups, Set<String> written) {
        List<FileSlice> old = Pieces.slices(rowgroups).stream()
                .filter(slice -> !written.contains(slice.file().id()))
                .toList();
        if (!old.isEmpty()) {
            return Pieces.cut(policy, old).stream()
                    .map(piece -> step(piece, REASON))
                    .toList();
        }
        List<FileSlice> remnants = Pieces.slices(rowgroups.stream()
                .filter(rowgroup -> rowgroup.trimReason() == TrimReason.RESIDUAL_ROW_GROUP)
                .toList());
        return Pieces.cut(policy, remnants).stream()
                .filter(piece -> piece.size() > 1)
                .map(piece -> step(piece, "the remnants of " + Words.count(piece.size(), "piece") + " are joined"))
                .toList();
    }

    private Step step(List<FileSlice> slices, String reason) {
        boolean archive = policy.goal() == Goal.REBUILD_ARCHIVE;
        Target target = new Target.Encode(
                slices,
                WriteMode.compress(Transition.INDEX_BUILD, TrimReason.RESIDUAL_ROW_GROUP)
                        .with(archive ? Compression.ARCHIVE : null));
        return new Step(REBUILD, List.of(target), reason + (archive ? ", as an archive" : ""));
    }
}
