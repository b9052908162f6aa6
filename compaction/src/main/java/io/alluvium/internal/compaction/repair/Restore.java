package io.alluvium.internal.compaction.repair;

import io.alluvium.internal.compaction.vacuum.Expiry;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.LoadIds;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.log.CommitInfo;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.progress.Progress;
import java.util.List;

/** Puts an earlier version's rows, schema and offsets back, in one new version that keeps today's settings. */
public record Restore(Table table, boolean keepOffsets) {
    /** How the latest version differs from the one to restore. A file with other rows deleted is in both lists. */
    public record Difference(
            TableSnapshot current, TableSnapshot target, List<DataFile> added, List<DataFile> removed) {}

    /** What {@link #to} would do. It refuses a version whose files are gone. */
    public Difference plan(long version) {
        TableSnapshot current = table.snapshot();
        current.checkRestorable();
        return difference(current, target(version));
    }

    /** Fences the table's running pipelines, as what they have read no longer follows from the table. */
    public CommitResult to(long version) {
        TableSnapshot target = target(version);
        return table.commit(current -> {
            Difference difference = difference(current, target);
            Commit commit = Commit.of(CommitInfo.RESTORE)
                    .parameter("version", Long.toString(version))
                    .parameter("keepOffsets", Boolean.toString(keepOffsets))
                    .restoreSchema(target)
                    .remove(difference.removed)
                    .add(difference.added);
            Progress.restore(commit, current, target, keepOffsets);
            LoadIds.restore(commit, current, target);
            return commit;
        });
    }

    private TableSnapshot target(long version) {
        long latest = table.snapshot().version();
        if (version < 0 || version > latest) {
            throw new AlluviumException(
                    table.location() + " has no version " + version + ". The latest is " + latest + ".");
        }
        if (version < RestorableVersions.oldestInLog(table)) {
            throw refusal(version, "the log no longer holds it");
        }
        return table.snapshot(version);
    }

    private Difference difference(TableSnapshot current, TableSnapshot target) {
        List<DataFile> added =
                target.files().stream().filter(file -> !current.isLive(file)).toList();
        for (DataFile file : added) {
            if (!RestorableVersions.isStored(table, file)) {
                throw refusal(
                        target.version(), "vacuum has deleted files that it needs, such as those of " + file.id());
            }
        }
        if (Expiry.covers(current, added)) {
            throw new AlluviumException("Cannot restore version " + target.version() + " of " + table.location()
                    + ": a vacuum has begun to delete files that it needs. Let that finish, or run it again, and"
                    + " 'alluvium history' then shows which versions are left.");
        }
        List<DataFile> removed =
                current.files().stream().filter(file -> !target.isLive(file)).toList();
        return new Difference(current, target, added, removed);
    }

    private AlluviumException refusal(long version, String cause) {
        return new AlluviumException("Cannot restore version " + version + " of " + table.location() + ": " + cause
                + ". The oldest usable version is "
                + RestorableVersions.of(table).oldestOfLastRun() + ".");
    }
}
