package io.alluvium.internal.table.keyed;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;
import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.CommitConflictException;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.changes.ChangedFile;
import io.alluvium.internal.table.changes.RowChanges;
import io.alluvium.internal.table.keys.KeyEncoder;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.read.TableReader;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that keyed changes replace, in the version being committed to and earlier in the same commit, so that
 * no version holds a key twice. Keep one per table: it caches key indexes, which makes a commit's cost, and that of a
 * second attempt, follow the changes and the new files rather than the table. For one thread.
 */
public final class KeyedMerger {
    private final KeyLookup lookup;

    private record Found(ChangedFile file, Matches matches, BytesVector sequences) {}

    /** With an eighth of the heap for indexes. */
    public KeyedMerger() {
        this(Runtime.getRuntime().maxMemory() / 8);
    }

    public KeyedMerger(long indexBytes) {
        lookup = new KeyLookup(indexBytes);
    }

    /** The heap that cached indexes hold. */
    public long indexBytes() {
        return lookup.heldBytes();
    }

    /**
     * Adds the changes to a commit. Call it in the commit's planner, on every attempt.
     *
     * @param changes earliest first
     */
    @CanIgnoreReturnValue
    public Commit apply(TableSnapshot snapshot, List<KeyedChanges> changes, Commit commit) {
        if (snapshot.primaryKey().isEmpty()) {
            changes.stream().flatMap(written -> written.upserts().stream()).forEach(commit::add);
            return commit;
        }
        RowChanges rows = new RowChanges(snapshot);
        resolve(rows, changes);
        return rows.applyTo(commit);
    }

    /** The first half of {@link #apply}, for a commit that deletes other rows too. */
    public void resolve(RowChanges rows, List<KeyedChanges> changes) {
        for (KeyedChanges written : changes) {
            checkStored(rows.snapshot().table(), written);
            written.batches().forEach(batch -> resolve(rows, batch));
        }
    }

    private void resolve(RowChanges rows, KeyedChanges.Batch batch) {
        if (batch.truncate()) {
            rows.files().forEach(ChangedFile::deleteAll);
        }
        List<ChangedFile> earlier = rows.files();
        List<ChangedFile> added = rows.add(batch.upserts());
        KeyColumns columns = KeyColumns.of(rows.snapshot().primaryKey(), rows.schema());
        lookup.retain(earlier.stream().map(file -> file.file().id()).collect(toSet()), columns.key());
        DataFile deletes = batch.deletes();
        if (deletes != null) {
            rows.spend(deletes);
            ChangedKeys keys = new ChangedKeys(rows.snapshot(), columns, List.of(deletes));
            find(rows.snapshot(), columns, earlier, keys).forEach(found -> delete(found, keys, columns));
        }
        if (!added.isEmpty() && !earlier.isEmpty()) {
            ChangedKeys keys =
                    new ChangedKeys(rows.snapshot(), columns, batch.upserts().files());
            find(rows.snapshot(), columns, earlier, keys).forEach(found -> upsert(found, keys, columns, added, rows));
        }
    }

    private static void delete(Found found, ChangedKeys keys, KeyColumns columns) {
        for (int match = 0; match < found.matches.size(); match++) {
            int key = found.matches.key(match);
            if (wins(keys, key, found, match, columns) || KeyEncoder.isNull(keys.sequences(), key)) {
                found.file.delete(found.matches.position(match));
            }
        }
    }

    private static void upsert(
            Found found, ChangedKeys keys, KeyColumns columns, List<ChangedFile> added, RowChanges rows) {
        for (int match = 0; match < found.matches.size(); match++) {
            int key = found.matches.key(match);
            ChangedFile file = added.get(keys.fileOf(key));
            if (wins(keys, key, found, match, columns)) {
                rows.replace(found.file, found.matches.position(match), file, keys.positionOf(key));
            } else {
                file.delete(keys.positionOf(key));
            }
        }
    }

    /** Of equal sequence values the later change wins. */
    private static boolean wins(ChangedKeys keys, int key, Found found, int match, KeyColumns columns) {
        return columns.sequence() == null || KeyEncoder.compare(keys.sequences(), key, found.sequences, match) >= 0;
    }

    /** The live rows that have one of the keys, with their sequence values. Files are searched in parallel. */
    private List<Found> find(TableSnapshot snapshot, KeyColumns columns, List<ChangedFile> files, ChangedKeys keys) {
        List<ChangedFile> candidates = files.stream()
                .filter(file -> keys.ranges().mayOverlap(file.file()))
                .toList();
        return candidates.parallelStream()
                .map(file -> {
                    Matches live =
                            lookup.find(snapshot, columns, file.file(), keys).retain(file::isLive);
                    return new Found(file, live, sequences(snapshot, columns.sequence(), file.file(), live));
                })
                .toList();
    }

    private static BytesVector sequences(
            TableSnapshot snapshot, @Nullable Field sequence, DataFile file, Matches matches) {
        BytesVector sequences = (BytesVector) Vector.of(BINARY);
        if (sequence != null && matches.size() > 0) {
            KeyEncoder encoder = new KeyEncoder();
            try (TableReader reader = TableReader.open(snapshot, file, StructType.of(sequence), matches.positions())) {
                for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                    sequences.appendRange(encoder.encode(rows.children(), rows.size()), 0, rows.size());
                }
            }
        }
        return sequences;
    }

    /** A writer's file that vacuum took is a conflict, and not the damage that a missing live file is. */
    private static void checkStored(Table table, KeyedChanges changes) {
        for (DataFile file : changes.files()) {
            try {
                if (table.storage().stat(file.storagePath()).isEmpty()) {
                    throw new CommitConflictException("Nothing was committed to " + table.location() + ": the file "
                            + file.id() + " is missing. Run again.");
                }
            } catch (IOException e) {
                throw table.failure(e);
            }
        }
    }
}
