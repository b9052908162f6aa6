package io.alluvium.internal.table;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.LogEntry;
import org.jspecify.annotations.Nullable;

/**
 * @param snapshot the version that the commit made, or else the one that it was planned on
 * @param entry null if there was nothing to commit
 */
public record CommitResult(TableSnapshot snapshot, @Nullable LogEntry entry) {
    public boolean committed() {
        return entry != null;
    }

    public long version() {
        return snapshot.version();
    }

    /** The rows that it deleted or replaced. */
    public long deletedRows() {
        return entry == null ? 0 : Long.parseLong(entry.info().metrics().getOrDefault(Actions.DELETED_ROWS, "0"));
    }

    public boolean removed(DataFile file) {
        return entry != null
                && entry.removed().stream().anyMatch(gone -> gone.file().id().equals(file.id()));
    }
}
