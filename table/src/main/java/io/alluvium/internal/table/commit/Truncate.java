package io.alluvium.internal.table.commit;

import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.changes.ChangedFile;

/** Deletes every row, those of a race's winners too, and reads no file for that. */
public record Truncate() implements Operation {
    @Override
    public ConflictRule rule() {
        return ConflictRule.REPLACE;
    }

    @Override
    public Actions plan(Attempt attempt) {
        attempt.snapshot().checkDeletable();
        return attempt.changeRows(changes -> changes.files().forEach(ChangedFile::deleteAll));
    }
}
