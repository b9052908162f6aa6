package io.alluvium.internal.compaction.repair;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.table.Table;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The versions of a table whose log entries and files are all still there. */
public record RestorableVersions(NavigableSet<Long> versions) {
    public static RestorableVersions of(Table table) {
        return amongNewest(table, Integer.MAX_VALUE, entry -> {});
    }

    /**
     * Walks back from the latest version, and looks up each file that was removed on the way.
     *
     * @param seen is given each of those versions that the log holds
     */
    public static RestorableVersions amongNewest(Table table, int limit, Consumer<LogEntry> seen) {
        long latest = table.snapshot().version();
        long first = Math.max(0, latest - limit + 1);
        long oldest = table.oldestVersionFrom(first);
        // The latest needs no entry of its own, as a checkpoint may be all that is left of it.
        NavigableSet<Long> versions = new TreeSet<>(Set.of(latest));
        Set<String> missing = new HashSet<>();
        table.entries(latest, first).forEachOrdered(entry -> {
            seen.accept(entry);
            if (entry.version() > oldest) {
                entry.added().forEach(file -> missing.remove(file.id()));
                entry.removed().stream()
                        .map(Tombstone::file)
                        .filter(file -> !isStored(table, file))
                        .forEach(file -> missing.add(file.id()));
                if (missing.isEmpty()) {
                    versions.add(entry.version() - 1);
                }
            }
        });
        return new RestorableVersions(versions);
    }

    public boolean contains(long version) {
        return versions.contains(version);
    }

    /** The version from which on every one can be restored. An earlier one may be whole by chance, as an empty one is. */
    long oldestOfLastRun() {
        long oldest = versions.last();
        while (versions.contains(oldest - 1)) {
            oldest--;
        }
        return oldest;
    }

    /** Whether the file and its delete bitmap are in storage. */
    static boolean isStored(Table table, DataFile file) {
        return table.missing(file.storagePaths().toList()).isEmpty();
    }
}
