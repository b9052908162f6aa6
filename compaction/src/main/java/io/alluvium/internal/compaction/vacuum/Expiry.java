package io.alluvium.internal.compaction.vacuum;

import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.settings.Settings;
import java.util.List;
import java.util.Set;

/**
 * Keeps a restore from bringing back a file that vacuum is about to delete. Vacuum first commits the time up to which
 * removed files have expired, so a restore either comes before that commit, and vacuum sees its files live, or after it,
 * and is refused.
 */
public final class Expiry {
    /** The {@code txn} whose version is that time, in milliseconds. */
    static final String TRANSACTION = "alluvium.vacuum.expiry";

    private Expiry() {}

    /** The time up to which some vacuum may have deleted what had left the table, in milliseconds. */
    public static long reached(TableSnapshot snapshot) {
        long due = snapshot.table().clock().millis()
                - snapshot.settings().get(Settings.VACUUM_RETENTION).toMillis();
        return Math.max(due, snapshot.transactions().getOrDefault(TRANSACTION, due));
    }

    /** Whether a vacuum may delete any of these files of an earlier version, even if it has not come to them yet. */
    public static boolean covers(TableSnapshot snapshot, long version, List<DataFile> files) {
        Long expiry = snapshot.transactions().get(TRANSACTION);
        if (expiry == null) {
            return false;
        }
        Set<String> paths = files.stream().flatMap(DataFile::storagePaths).collect(toSet());
        paths.removeAll(References.live(snapshot));
        Removals removals = new Removals(snapshot);
        removals.searchAfter(version, paths);
        return paths.stream().anyMatch(path -> removals.of(path).orElse(Long.MAX_VALUE) <= expiry);
    }
}
