package io.alluvium.internal.table.rowgroups;

/** Why a compressed rowgroup is not full. */
public enum TrimReason {
    NO_TRIM,
    /** A commit or a load ended. */
    BULKLOAD,
    /** It was compressed while it was open. */
    REORG,
    /** Its rows reached {@code rowgroup.max-bytes}. */
    DICTIONARY_SIZE,
    /** The memory budget ran out. */
    MEMORY_LIMITATION,
    /** It holds the last rows of a rebuild. */
    RESIDUAL_ROW_GROUP,
    /** It is what a merge left. */
    AUTO_MERGE
}
