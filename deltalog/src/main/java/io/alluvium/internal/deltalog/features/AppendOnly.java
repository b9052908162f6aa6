package io.alluvium.internal.deltalog.features;

import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Metadata;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.storage.TableLocation;

/** No commit may delete or change a row. Files may still be rewritten. */
public final class AppendOnly extends SwitchedFeature {
    AppendOnly() {
        super("appendOnly", "delta.appendOnly", ANY_READER, 2);
    }

    /** For a caller that would rather know before the work than at its commit. */
    public void checkDeletable(TableLocation table, Metadata metadata) {
        if (isEnabledBy(metadata)) {
            throw new AlluviumException(Problem.of("Cannot delete or change rows of %s: it is append-only.", table)
                    .remedy("Set %s=false to allow it.", property()));
        }
    }

    @Override
    void check(TableChange change, LogEntry entry) {
        if (entry.dataChange() && !entry.removed().isEmpty()) {
            checkDeletable(change.table(), change.before());
        }
    }
}
