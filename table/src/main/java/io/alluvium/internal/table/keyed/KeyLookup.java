package io.alluvium.internal.table.keyed;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.keys.KeyEncoder;
import io.alluvium.internal.table.read.TableReader;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds changed keys in files, from several threads. It keeps each file's index while the file is live and the budget
 * has room, and scans the key columns of the rest. Nothing is evicted to make room: every commit visits the files in
 * turn, so an index would always be evicted just before its next use.
 */
final class KeyLookup {
    private final long budget;
    private final AtomicLong held = new AtomicLong();
    private final Map<String, KeyIndex> indexes = new ConcurrentHashMap<>();

    /** The room that an index had when it did not fit, so that it is not tried again with as little. */
    private final Map<String, Long> roomTooSmall = new ConcurrentHashMap<>();

    private @Nullable StructType indexedKey;

    KeyLookup(long budget) {
        this.budget = budget;
    }

    long heldBytes() {
        return held.get();
    }

    /** Forgets files that are gone, and everything if the key's type or unit has changed. */
    void retain(Set<String> fileIds, StructType key) {
        boolean sameKey = key.equals(indexedKey);
        indexes.keySet().removeIf(id -> !sameKey || !fileIds.contains(id));
        roomTooSmall.keySet().retainAll(fileIds);
        indexedKey = key;
        held.set(indexes.values().stream().mapToLong(KeyIndex::retainedBytes).sum());
    }

    Matches find(TableSnapshot snapshot, KeyColumns columns, DataFile file, ChangedKeys keys) {
        KeyIndex index = indexes.get(file.id());
        if (index == null && budget - held.get() > 2 * roomTooSmall.getOrDefault(file.id(), 0L)) {
            index = build(snapshot, columns, file, columns.isNumber() ? new RunIndex() : new HashIndex(columns.key()));
        }
        Matches matches = new Matches();
        if (index == null) {
            scan(snapshot, columns, file, keys, matches);
        } else {
            index.find(keys, matches);
        }
        matches.sortByPosition();
        return matches;
    }

    private @Nullable KeyIndex build(TableSnapshot snapshot, KeyColumns columns, DataFile file, KeyIndex index) {
        long reserved = 0;
        try (TableReader reader = TableReader.open(snapshot, file, columns.key(), allRows(file))) {
            for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                index.append(rows);
                long total = held.addAndGet(index.retainedBytes() - reserved);
                reserved = index.retainedBytes();
                if (total > budget) {
                    roomTooSmall.put(file.id(), Math.max(0, budget - total + reserved));
                    return null;
                }
            }
        } finally {
            held.addAndGet(-reserved);
        }
        if (!index.finish()) {
            return build(snapshot, columns, file, new HashIndex(columns.key()));
        }
        held.addAndGet(index.retainedBytes());
        indexes.put(file.id(), index);
        return index;
    }

    private static void scan(
            TableSnapshot snapshot, KeyColumns columns, DataFile file, ChangedKeys keys, Matches matches) {
        RoaringBitmap positions = keys.pruner()
                .map(pruner -> TableReader.candidates(snapshot.table(), file, pruner))
                .orElseGet(() -> allRows(file));
        if (positions.isEmpty()) {
            return;
        }
        KeyEncoder encoder = new KeyEncoder();
        try (TableReader reader = TableReader.open(snapshot, file, columns.key(), positions)) {
            for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                BytesVector stored = encoder.encode(columns.key(), rows);
                for (int row = 0; row < rows.size(); row++) {
                    int key = keys.dictionary().find(stored, row);
                    if (key >= 0) {
                        matches.add(key, reader.position(row));
                    }
                }
            }
        }
    }

    /** Deleted rows too, because a restore can bring them back. */
    private static RoaringBitmap allRows(DataFile file) {
        return RoaringBitmap.bitmapOfRange(0, file.rows());
    }
}
