package io.alluvium.internal.table.rowgroups;

/** How a rowgroup came to be compressed. */
public enum Transition {
    BULKLOAD,
    TUPLE_MOVER,
    REORG_NORMAL,
    REORG_FORCED,
    MERGE,
    INDEX_BUILD
}
