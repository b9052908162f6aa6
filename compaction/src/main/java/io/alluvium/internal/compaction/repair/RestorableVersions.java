package io.alluvium.internal.compaction.repair;

import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.log.LogEntry;
import io.alluvium.internal.table.log.Tombstone;
import java.io.IOException;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** The versions of a table whose log entries and files are all still there. */
public record RestorableVersions(NavigableSet<Long> versions) {
    /** Walks back from the latest version, and looks up each file that was removed on the way. */
    public static RestorableVersions of(Table table) {
        NavigableSet<Long> versions = new TreeSet<>();
        Set<String> missing = new HashSet<>();
        long oldest = oldestInLog(table);
        for (long version = table.snapshot().version(); version >= oldest; version--) {
            if (missing.isEmpty()) {
                versions.add(version);
            }
            LogEntry entry = table.entry(version).orElse(null);
            if (entry == null) {
                break;
            }
            entry.added().forEach(file -> missing.remove(file.id()));
            entry.removed().stream()
                    .map(Tombstone::file)
                    .filter(file -> !isStored(table, file))
                    .forEach(file -> missing.add(file.id()));
        }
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

    static long oldestInLog(Table table) {
        try {
            return table.log().list().oldestVersion();
        } catch (IOException e) {
            throw table.failure(e);
        }
    }

    /** Whether the file and its delete bitmap are in storage. */
    static boolean isStored(Table table, DataFile file) {
        try {
            for (String path : file.storagePaths().toList()) {
                if (table.storage().stat(path).isEmpty()) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            throw table.failure(e);
        }
    }
}
