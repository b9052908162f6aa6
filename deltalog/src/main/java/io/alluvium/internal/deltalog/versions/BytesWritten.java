package io.alluvium.internal.deltalog.versions;

/**
 * The sizes of the data files that some commits have added, whoever made them.
 *
 * @param ingested by commits that changed the table's rows
 * @param rewritten by commits that only moved rows, as compaction does
 */
public record BytesWritten(long ingested, long rewritten) {
    static final BytesWritten NONE = new BytesWritten(0, 0);

    /** How often an ingested byte has been written: 1 without compaction, and while nothing has been ingested. */
    public double amplification() {
        return ingested == 0 ? 1 : (double) (ingested + rewritten) / ingested;
    }

    BytesWritten plus(long bytes, boolean dataChange) {
        return dataChange
                ? new BytesWritten(ingested + bytes, rewritten)
                : new BytesWritten(ingested, rewritten + bytes);
    }
}
