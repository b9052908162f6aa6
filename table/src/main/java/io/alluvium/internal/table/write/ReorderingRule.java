package io.alluvium.internal.table.write;

import io.alluvium.internal.columnar.reorder.Reorderer;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.settings.RowReordering;
import io.alluvium.internal.table.settings.Settings;

/** What {@code row-reordering} means for one writer. */
public final class ReorderingRule {
    /** What ingest has compressed is reordered by writing it again, which has to be worth more. */
    private static final double LEAST_SAVING_AT_INGEST = 0.15;

    private static final double LEAST_SAVING = 0.05;

    private ReorderingRule() {}

    /** Sorting would cost ingest more than its encoding does, so it only marks the files that compaction should sort. */
    static boolean defers(TableSnapshot table, WriteMode mode) {
        return mode == WriteMode.STREAMING && table.settings().get(Settings.ROW_REORDERING) == RowReordering.AUTO;
    }

    /**
     * A load has a writer for each thread, and compaction one for each partition. It searches anew for the rows of a cube,
     * and for those that ingest marked.
     */
    static boolean followsPrecedent(TableSnapshot table, WriteMode mode) {
        return mode == WriteMode.LOAD
                || (!table.partitioning().isEmpty()
                        && mode instanceof WriteMode.Compress rewrite
                        && rewrite.cube() == null
                        && rewrite.transition() != Transition.BULKLOAD);
    }

    /** The share of a rowgroup's size that sorting it has to save. */
    public static double leastSaving(TableSnapshot table, WriteMode mode) {
        return switch (table.settings().get(Settings.ROW_REORDERING)) {
            case ON -> Reorderer.ALWAYS;
            case OFF -> Reorderer.NEVER;
            // A key index is small, and a look-up quick, while serial keys lie in their order.
            case AUTO ->
                !table.primaryKey().isEmpty()
                        ? Reorderer.NEVER
                        : mode == WriteMode.STREAMING ? LEAST_SAVING_AT_INGEST : LEAST_SAVING;
        };
    }
}
