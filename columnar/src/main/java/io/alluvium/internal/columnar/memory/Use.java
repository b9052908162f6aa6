package io.alluvium.internal.columnar.memory;

/** What memory is borrowed for, which decides how much of it there is. */
public enum Use {
    /** Rows that wait for their rowgroup to fill. */
    BUFFERS,
    /** Messages that a reader has fetched and not yet decoded. */
    FETCHES,
    /** One step of compaction. */
    REWRITES,
    /** A brief copy of rows, for work that can do with less: a sample, a column being sorted, copy-on-write. */
    COPIES,
    /** What can be made again, and so gives way to every other use. */
    CACHES
}
