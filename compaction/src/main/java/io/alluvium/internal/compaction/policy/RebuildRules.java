package io.alluvium.internal.compaction.policy;

import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.settings.Compression;
import io.alluvium.internal.table.write.WriteMode;
import java.util.List;
import java.util.Set;

/** Rebuild: every row of one partition is written again, in pieces, and then the pieces' remnants are joined. */
record RebuildRules(Policy policy) {
    List<Step> plan(List<Rowgroup> rowgroups, Set<String> written) {
        List<FileSlice> old = Pieces.slices(rowgroups).stream()
                .filter(slice -> !written.contains(slice.file().id()))
                .toList();
        if (!old.isEmpty()) {
            return Pieces.cut(policy, old).stream()
                    .map(piece -> step(piece, "every row is written again, into full rowgroups"))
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
        Target target = new Target.Rowgroups(
                slices,
                WriteMode.compress(Transition.INDEX_BUILD, TrimReason.RESIDUAL_ROW_GROUP)
                        .with(archive ? Compression.ARCHIVE : null));
        return new Step(Step.Kind.REBUILD, List.of(target), reason + (archive ? ", as an archive" : ""));
    }
}
