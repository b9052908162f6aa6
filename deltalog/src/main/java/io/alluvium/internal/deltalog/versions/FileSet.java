package io.alluvium.internal.deltalog.versions;

import com.google.common.collect.Lists;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.FileVersion;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Tombstone;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A version's live files, and its tombstones while they are few. Under trickle, a week's tombstones outnumber the live
 * files by far, so {@link DeltaLog#tombstones} reads them again for the rare caller that wants them. Only a replay
 * changes a set, and only its own copy.
 */
final class FileSet {
    private LiveFiles live = new LiveFiles();
    /** Oldest first; all of them only if there are {@link #removalCount}. */
    private final List<Tombstone> removals = new ArrayList<>();

    private long removalCount;
    private BytesWritten written = BytesWritten.NONE;
    private boolean following;

    /** For the versions after this one. */
    FileSet copy() {
        FileSet copy = new FileSet();
        copy.live = live.copy();
        copy.removals.addAll(removals);
        copy.removalCount = removalCount;
        copy.written = written;
        copy.following = true;
        return copy;
    }

    /** @param unreadTombstones those of a checkpoint that were only counted, being too many to hold */
    void apply(LogEntry entry, long unreadTombstones) {
        if (following) {
            written = written.plus(newBytes(entry), entry.dataChange());
        }
        entry.removed().forEach(tombstone -> removals.add(remove(tombstone)));
        removalCount += entry.removed().size() + unreadTombstones;
        entry.added().forEach(live::put);
        if (removalCount > Math.min(LogState.MAX_HELD_TOMBSTONES, removals.size())) {
            removals.clear();
        }
    }

    /** Ends the changes. */
    FileSet settle(LogFolder folder) {
        live.replaceRecent(folder::counted);
        live = live.settled();
        return this;
    }

    LiveFiles live() {
        return live;
    }

    long removalCount() {
        return removalCount;
    }

    BytesWritten written() {
        return written;
    }

    /** The latest removal of each file that has not been added again, oldest first. Empty if they are not held. */
    Optional<List<Tombstone>> tombstones() {
        if (removals.size() < removalCount) {
            return Optional.empty();
        }
        Set<FileVersion> seen = new HashSet<>();
        return Optional.of(Lists.reverse(Lists.reverse(removals).stream()
                .filter(tombstone -> seen.add(tombstone.file().version()) && find(tombstone) == null)
                .toList()));
    }

    /** A file that only gains deleted rows is added again, but not written again. */
    private long newBytes(LogEntry entry) {
        return entry.added().stream()
                .filter(file -> live.get(file.id()) == null)
                .mapToLong(DataFile::size)
                .sum();
    }

    private Tombstone remove(Tombstone tombstone) {
        DataFile file = find(tombstone);
        if (file == null) {
            return tombstone;
        }
        live.remove(file.id());
        return tombstone.of(file);
    }

    /** The live file that it names, with the same deletion vector. */
    private @Nullable DataFile find(Tombstone tombstone) {
        FileVersion removed = tombstone.file().version();
        DataFile file = live.get(removed.id());
        return file != null && file.version().equals(removed) ? file : null;
    }
}
