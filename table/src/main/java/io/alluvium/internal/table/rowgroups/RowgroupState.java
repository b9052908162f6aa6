package io.alluvium.internal.table.rowgroups;

/** Where a rowgroup is in its life. */
public enum RowgroupState {
    /** Delta files that do not fill a rowgroup yet. */
    OPEN,
    /** Delta files that fill a rowgroup, and wait for the tuple mover. */
    CLOSED,
    COMPRESSED,
    /** A removed file that vacuum has not deleted yet. */
    TOMBSTONE
}
