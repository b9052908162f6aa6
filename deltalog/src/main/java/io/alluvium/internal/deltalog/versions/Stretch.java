package io.alluvium.internal.deltalog.versions;

import static java.util.Objects.requireNonNull;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.storage.StoredFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What makes up one version: a checkpoint, unless the log is read from its start, and the commits after that. */
final class Stretch {
    private final LogFolder folder;
    private final LogListing listing;
    private final long start;
    private final long version;
    private final @Nullable CheckpointFile checkpoint;
    /** Those that a scan has met, which it and its caller read again. */
    private final Map<Long, CommitFile> scanned = new HashMap<>();

    /** @param start the checkpoint's version, or -1 */
    Stretch(LogFolder folder, LogListing listing, long start, long version) throws IOException {
        this.folder = folder;
        this.listing = listing;
        this.start = start;
        this.version = version;
        List<StoredFile> parts = listing.checkpoints().get(start);
        checkpoint = parts == null ? null : new CheckpointFile(folder.storage(), parts);
    }

    LogState.Replay replay(boolean withFiles) throws IOException {
        LogState.Replay replay = new LogState.Replay(withFiles ? new FileSet() : null);
        if (checkpoint != null) {
            LogEntry.Parser entry = new LogEntry.Parser();
            long unread = checkpoint.read(
                    rows -> !withFiles
                            ? ActionRows.WITHOUT_FILES
                            : rows <= LogState.MAX_HELD_TOMBSTONES ? ActionRows.SCHEMA : ActionRows.WITHOUT_REMOVALS,
                    entry::add);
            StoredFile dated = listing.commits()
                    .getOrDefault(
                            start,
                            requireNonNull(listing.checkpoints().get(start)).get(0));
            replay.applyCheckpoint(entry.finish(start, dated.modificationTime()), unread);
        }
        for (long next = start + 1; next <= version; next++) {
            replay.apply(commit(next).entry(withFiles));
        }
        return replay;
    }

    /** Gives each live file and each tombstone, oldest first, and holds only what the commits say of them. */
    void scan(FileScan.Sink<DataFile> live, FileScan.Sink<Tombstone> tombstones) throws IOException {
        FileScan scan = new FileScan(live, tombstones);
        for (long next = start + 1; next <= version; next++) {
            CommitFile commit = commit(next);
            scanned.put(next, commit);
            commit.forEach(scan.noting(next));
        }
        if (checkpoint != null) {
            checkpoint.read(rows -> ActionRows.FILES, scan.sifting(start, true));
        }
        for (long next = start + 1; next <= version; next++) {
            commit(next).forEach(scan.sifting(next, false));
        }
        scan.finish();
    }

    private CommitFile commit(long wanted) throws IOException {
        StoredFile listed = listing.commits().get(wanted);
        // A listing can miss a file that is created while it is under way.
        CommitFile commit = scanned.containsKey(wanted)
                ? scanned.get(wanted)
                : listed != null
                        ? new CommitFile(folder, wanted, listed)
                        : folder.commit(wanted).orElse(null);
        if (commit == null) {
            throw new AlluviumException(Problem.of(
                            "The log of %s lacks %s, and no checkpoint covers it (V2 checkpoints are not supported).",
                            folder.location(), DeltaLog.commitPath(wanted))
                    .remedy("Restore the file from a backup."));
        }
        return commit;
    }
}
