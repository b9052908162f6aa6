package io.alluvium.internal.compaction.vacuum;

import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.log.LogEntry;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * What a table's log says of its data, bitmap and change files. They are matched by name alone. Names are unique in
 * practice, and a folder may be spelt one way in the log and another in storage, as where letter case is ignored.
 */
final class References {
    private References() {}

    static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    static Set<String> live(TableSnapshot snapshot) {
        return snapshot.files().stream()
                .flatMap(DataFile::storagePaths)
                .map(References::name)
                .collect(toSet());
    }

    /** When each file was last removed, as far as the snapshot's tombstones tell. */
    static Map<String, Long> removals(TableSnapshot snapshot) {
        Map<String, Long> removals = new HashMap<>();
        snapshot.tombstones().forEach(tombstone -> note(tombstone.file(), tombstone.deletionTime(), removals));
        return removals;
    }

    /**
     * Looks for files in the commits themselves, newest first, until all are found. A checkpoint may have dropped their
     * tombstones, and holds no change files. Those count as removed by the commit that wrote them.
     */
    static Map<String, Long> searchLog(TableSnapshot snapshot, Set<String> names) {
        Map<String, Long> found = new HashMap<>();
        for (long version = snapshot.version(); version >= 0 && found.size() < names.size(); version--) {
            LogEntry entry = snapshot.table().entry(version).orElse(null);
            if (entry == null) {
                break;
            }
            Map<String, Long> mentioned = new HashMap<>();
            entry.removed().forEach(tombstone -> note(tombstone.file(), tombstone.deletionTime(), mentioned));
            entry.changeFiles()
                    .forEach(file -> note(file, entry.info().timestamp().toEpochMilli(), mentioned));
            mentioned.keySet().retainAll(names);
            mentioned.forEach(found::putIfAbsent);
        }
        return found;
    }

    private static void note(DataFile file, long time, Map<String, Long> removals) {
        file.storagePaths().forEach(path -> removals.merge(name(path), time, Math::max));
    }
}
