package io.alluvium.internal.compaction.policy;

import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.settings.RowReordering;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.write.WriteMode;
import io.alluvium.internal.text.Text;
import java.util.List;

/** Reorder: the rowgroups that ingest left in arrival order although they promised to shrink are written once more. */
record ReorderRule(Policy policy) implements Rule {
    static final Step.Kind REORDER = new Step.Kind("reorder", 70);

    @Override
    public Plan plan(Round round) {
        if (policy.settings().get(Settings.ROW_REORDERING) == RowReordering.OFF) {
            return Plan.EMPTY;
        }
        List<Parcel> waiting = Parcel.byFile(round.unclustered()).stream()
                .filter(parcel -> FileTags.of(parcel.file()).orElse(null) instanceof FileTags.Compressed tags
                        && tags.awaitsReordering())
                .toList();
        return Plan.of(Pieces.cut(policy, waiting).stream().map(this::step).toList());
    }

    /** They keep the transition by which they were first compressed. */
    private Step step(List<FileSlice> rowgroups) {
        Target target = new Target.Encode(
                rowgroups, WriteMode.compress(Transition.BULKLOAD, TrimReason.BULKLOAD), Target.Layout.SEPARATE);
        String reason = Text.count(rowgroups.size(), "rowgroup") + " from ingest would be smaller sorted, for "
                + policy.describe(Settings.ROW_REORDERING);
        return new Step(REORDER, List.of(target), reason);
    }
}
