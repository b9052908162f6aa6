package io.alluvium.internal.table.write;

import io.alluvium.internal.columnar.reorder.Reorderer;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.settings.Settings;

/** What {@code row-reordering} means for one writer. */
public final class ReorderingRule {
    /** Sorting takes CPU from a pipeline that has to keep up, so it has to save more there. */
    private static final double LEAST_SAVING_AT_INGEST = 0.2;

    private static final double LEAST_SAVING = 0.05;

    private ReorderingRule() {}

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
