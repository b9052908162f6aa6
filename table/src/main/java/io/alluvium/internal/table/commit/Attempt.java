package io.alluvium.internal.table.commit;

import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.OwnedFiles;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.changes.RowChanges;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One planning of an operation. The commit owns the files that are written for it. */
public final class Attempt {
    private final TableSnapshot snapshot;
    private final Custody custody;
    private @Nullable RowChanges rows;
    private boolean withdrawn;

    Attempt(TableSnapshot snapshot, Custody custody, @Nullable Attempt lost) {
        this.snapshot = snapshot;
        this.custody = custody;
        rows = lost == null ? null : lost.rows;
    }

    /** The latest version, with the settings of the commit's definition. */
    public TableSnapshot snapshot() {
        return snapshot;
    }

    public OwnedFiles files() {
        return custody.written();
    }

    /** For files in another table, which stay only if this very attempt is committed. */
    public OwnedFiles filesIn(Table other) {
        return custody.writtenIn(other);
    }

    /** Ends the commit without a version. Return this in place of the notes. */
    public Notes withdraw() {
        withdrawn = true;
        return Notes.NONE;
    }

    boolean isWithdrawn() {
        return withdrawn;
    }

    /** What the attempt that lost has decided does not hold for other files. */
    void forgetLost() {
        rows = null;
    }

    /** Plans a change of single rows. Whatever still holds of the attempt that lost is used again. */
    Actions changeRows(Consumer<RowChanges> change) {
        RowChanges changes = new RowChanges(snapshot, rows);
        rows = changes;
        change.accept(changes);
        return changes.write(files());
    }
}
