package io.alluvium.internal.compaction.policy;

import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.settings.RowReordering;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.write.WriteMode;
import java.util.List;

/** Reorder: the rowgroups that ingest left in arrival order although they promised to shrink are written once more. */
record ReorderRules(Policy policy) {
    List<Step> plan(List<Rowgroup> compressed) {
        if (policy.settings().get(Settings.ROW_REORDERING) == RowReordering.OFF) {
            return List.of();
        }
        List<FileSlice> waiting = Pieces.byFile(Pieces.slices(compressed), slice -> slice).stream()
                .filter(file -> FileTags.of(file.get(0).file()).orElse(null) instanceof FileTags.Compressed tags
                        && tags.awaitsReordering())
                .flatMap(List::stream)
                .toList();
        return Pieces.cut(policy, waiting).stream().map(this::step).toList();
    }

    /** They keep the transition by which they were first compressed. */
    private Step step(List<FileSlice> rowgroups) {
        Target target = new Target.Separate(rowgroups, WriteMode.compress(Transition.BULKLOAD, TrimReason.BULKLOAD));
        String reason = Words.count(rowgroups.size(), "rowgroup") + " from ingest would be smaller sorted, for "
                + policy.describe(Settings.ROW_REORDERING);
        return new Step(Step.Kind.REORDER, List.of(target), reason);
    }
}
