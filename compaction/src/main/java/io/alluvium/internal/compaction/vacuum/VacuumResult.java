package io.alluvium.internal.compaction.vacuum;

import io.alluvium.internal.storage.StoredFile;
import java.util.List;

/** What a vacuum deleted, or would delete. */
public record VacuumResult(List<Garbage> garbage, int retainedFiles, long retainedBytes) {
    /** Why a file can go. */
    public enum Cause {
        /** It left the table before the retention began. */
        EXPIRED,
        /** No version that the log holds names it. */
        ORPHAN,
        /** It is a log file of a version older than the log's retention. */
        LOG
    }

    public record Garbage(StoredFile file, Cause cause) {}

    public long count(Cause cause) {
        return garbage.stream().filter(found -> found.cause == cause).count();
    }

    public long bytes() {
        return garbage.stream().mapToLong(found -> found.file.size()).sum();
    }
}
