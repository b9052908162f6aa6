package io.alluvium.internal.deltalog.versions;

import io.alluvium.internal.deltalog.LogEntry;

/** An entry that every table feature has amended and passed. Only {@link DeltaLog#prepare} makes one. */
public final class NextVersion {
    private final LogEntry entry;
    private final LogState state;

    NextVersion(LogEntry entry, LogState state) {
        this.entry = entry;
        this.state = state;
    }

    /** The table as it would be. */
    public LogState state() {
        return state;
    }

    LogEntry entry() {
        return entry;
    }
}
