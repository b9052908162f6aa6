package io.alluvium.internal.table.settings;

/** Whether the rows within a compressed rowgroup are sorted so that it compresses better. */
public enum RowReordering {
    /** Where a trial shows that it pays. */
    AUTO,
    ON,
    OFF
}
