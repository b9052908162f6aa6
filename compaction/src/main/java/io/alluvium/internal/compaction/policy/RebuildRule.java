package io.alluvium.internal.compaction.policy;

import static io.alluvium.internal.compaction.policy.Pieces.where;

import io.alluvium.internal.table.rowgroups.Clustering;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.settings.Compression;
import io.alluvium.internal.table.write.WriteMode;
import io.alluvium.internal.text.Text;
import java.util.ArrayList;
import java.util.List;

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
        List<Parcel> old = where(
                Parcel.byCube(round.rowgroups()),
                parcel -> !round.written().contains(parcel.file().id()));
        Clustering wanted = policy.clustering().orElse(null);
        if (wanted != null) {
            List<List<Parcel>> cubes = new ClusterRule(policy, wanted, false).cut(old);
            return Plan.of(cubes.stream()
                    .map(cube -> step(Parcel.slicesOf(cube), REASON).clustered(wanted))
                    .toList());
        }
        List<Parcel> files = where(old, parcel -> parcel.cube().isEmpty());
        List<Step> steps = new ArrayList<>(files.isEmpty() ? joinRemnants(round) : List.of());
        Pieces.cut(policy, files).forEach(piece -> steps.add(step(piece, REASON)));
        for (Parcel parcel : old) {
            parcel.cube()
                    .ifPresent(cube -> steps.add(step(parcel.slices(), REASON).clustered(cube.clustering())));
        }
        return Plan.of(steps);
    }

    private List<Step> joinRemnants(Round round) {
        List<Rowgroup> remnants =
                where(round.unclustered(), rowgroup -> rowgroup.trimReason() == TrimReason.RESIDUAL_ROW_GROUP);
        return Pieces.cut(policy, Parcel.byFile(remnants)).stream()
                .filter(piece -> piece.size() > 1)
                .map(piece -> step(piece, "the remnants of " + Text.count(piece.size(), "piece") + " are joined"))
                .toList();
    }

    private Step step(List<FileSlice> slices, String reason) {
        boolean archive = policy.goal() == Goal.REBUILD_ARCHIVE;
        WriteMode mode = WriteMode.compress(Transition.INDEX_BUILD, TrimReason.RESIDUAL_ROW_GROUP)
                .with(archive ? Compression.ARCHIVE : null);
        return new Step(REBUILD, List.of(new Target.Encode(slices, mode)), reason + (archive ? ", as an archive" : ""));
    }
}
