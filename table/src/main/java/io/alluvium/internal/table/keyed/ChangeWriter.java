package io.alluvium.internal.table.keyed;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.util.BitSet;

/** Writes new rows to a table, with a key or without. An operation commits what either kind hands over. */
public interface ChangeWriter extends AutoCloseable {
    static ChangeWriter of(TableSnapshot snapshot, WriteMode mode, BufferPool pool) {
        return snapshot.primaryKey().isEmpty()
                ? new AppendWriter(new TableWriter(snapshot, mode, pool))
                : new KeyedWriter(snapshot, mode, pool);
    }

    /** @param deletes the rows that delete their key; only their key and sequence columns matter */
    void write(StructVector rows, BitSet deletes);

    /** Deletes every row of a keyed table, and every change so far. */
    void truncate();

    /** Takes over the unfinished rowgroups of another writer of this table, which has no key. */
    default void absorb(ChangeWriter other) {
        throw new IllegalStateException("keyed changes have an order");
    }

    /** Hands over everything since the last flush. */
    KeyedChanges flush();

    /** Drops the changes and deletes the files that no flush has handed over. */
    @Override
    void close();
}
