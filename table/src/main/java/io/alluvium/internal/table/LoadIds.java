package io.alluvium.internal.table;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.alluvium.internal.deltalog.Transaction;
import java.util.Map;
import java.util.TreeMap;

/**
 * Which loads a table holds the rows of. Each id is a {@code txn} of 1, or of 0 once a restore has undone the load.
 * Another engine's restore leaves them as they are, so our next commit puts them right. A reader therefore looks no
 * further back than to our last one.
 */
public final class LoadIds {
    private static final String PREFIX = "alluvium.load.";

    private LoadIds() {}

    public static boolean isLoaded(TableSnapshot snapshot, String id) {
        String key = PREFIX + id;
        if (snapshot.transactions().containsKey(key)) {
            return actual(snapshot).getOrDefault(key, 0L) > 0;
        }
        return snapshot.transactionsExpire() && isInHistory(snapshot.table(), snapshot.version(), key);
    }

    public static Notes record(String id) {
        return Notes.NONE.transaction(PREFIX + id, 1);
    }

    /** Puts the ids back to what they were in {@code target}. */
    public static Notes restore(TableSnapshot current, TableSnapshot target) {
        return Notes.NONE.transactions(changes(actual(current), actual(target)));
    }

    /** The transactions that other engines' restores have made untrue since our last commit, with their true values. */
    public static Map<String, Long> corrections(TableSnapshot snapshot) {
        return snapshot.state().lastCommit().isOwn() ? Map.of() : changes(stored(snapshot), actual(snapshot));
    }

    /** An id that has expired is still in the commit that wrote it. What a restore went back over does not count. */
    private static boolean isInHistory(Table table, long version, String key) {
        return table.entries(version, 0)
                .filter(entry -> entry.transactionActions().containsKey(key)
                        || entry.info().isRestore())
                .findFirst()
                .map(entry -> {
                    Transaction found = entry.transactionActions().get(key);
                    return found != null
                            ? found.version() > 0
                            : isInHistory(
                                    table, ForeignRestore.targetOf(table, entry).orElse(-1), key);
                })
                .orElse(false);
    }

    private static Map<String, Long> stored(TableSnapshot snapshot) {
        return Maps.filterKeys(snapshot.transactions(), id -> id.startsWith(PREFIX));
    }

    private static Map<String, Long> actual(TableSnapshot snapshot) {
        Map<String, Long> stored = stored(snapshot);
        if (stored.isEmpty() || snapshot.state().lastCommit().isOwn()) {
            return stored;
        }
        long target = ForeignRestore.latest(snapshot, entry -> entry.info().isOwn())
                .map(restore -> restore.target().orElse(-1))
                .orElse(-1L);
        Table table = snapshot.table();
        return target < 0 || table.oldestVersionFrom(target) > target ? stored : actual(table.snapshot(target));
    }

    private static Map<String, Long> changes(Map<String, Long> from, Map<String, Long> to) {
        Map<String, Long> changes = new TreeMap<>();
        for (String id : Sets.union(from.keySet(), to.keySet())) {
            long wanted = to.getOrDefault(id, 0L);
            if (from.getOrDefault(id, 0L) != wanted) {
                changes.put(id, wanted);
            }
        }
        return changes;
    }
}
