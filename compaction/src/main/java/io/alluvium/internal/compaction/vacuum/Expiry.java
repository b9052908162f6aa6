package io.alluvium.internal.compaction.vacuum;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.log.DataFile;
import java.util.List;
import java.util.Map;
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

    /** Whether a vacuum may delete any of these files or their bitmaps, even if it has not come to them yet. */
    public static boolean covers(TableSnapshot snapshot, List<DataFile> files) {
        Long expiry = snapshot.transactions().get(TRANSACTION);
        if (expiry == null) {
            return false;
        }
        Set<String> names = files.stream()
                .flatMap(DataFile::storagePaths)
                .map(References::name)
                .collect(toSet());
        names.removeAll(References.live(snapshot));
        Map<String, Long> removals = References.removals(snapshot);
        removals.putAll(References.searchLog(snapshot, Set.copyOf(Sets.difference(names, removals.keySet()))));
        return names.stream().anyMatch(name -> removals.getOrDefault(name, Long.MAX_VALUE) <= expiry);
    }
}
