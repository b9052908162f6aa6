package io.alluvium.internal.table.commit;

import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.changes.ChangedFile;
import io.alluvium.internal.table.commit.ConflictRule.AfterLostRace;
import io.alluvium.internal.table.commit.ConflictRule.Effect;
import io.alluvium.internal.table.commit.ConflictRule.OldFiles;

/** Deletes every row, those of a race's winners too, and reads no file for that. */
public record Truncate() implements Operation {
    @Override
    public ConflictRule rule() {
        return new ConflictRule(Effect.CHANGES, AfterLostRace.PLANS_AGAIN, OldFiles.CONFLICT);
    }

    @Override
    public Holdings holdings() {
        return Holdings.NONE;
    }

    @Override
    public Actions plan(Attempt attempt) {
        attempt.snapshot().checkDeletable();
        return attempt.changeRows(changes -> changes.files().forEach(ChangedFile::deleteAll));
    }
}
