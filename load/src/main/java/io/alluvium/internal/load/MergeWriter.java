package io.alluvium.internal.load;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.changes.RowChanges;
import io.alluvium.internal.table.keyed.KeyedChanges;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.keyed.KeyedWriter;
import io.alluvium.internal.table.write.MemoryBudget;
import io.alluvium.internal.table.write.WriteMode;
import java.util.List;

/** Upserts rows into a keyed table. One writer sees them all in order, so the last row of a key wins. */
final class MergeWriter implements LoadWriter {
    private final Table table;
    private final KeyedWriter writer;
    private final KeyedMerger merger = new KeyedMerger();
    private KeyedChanges changes = new KeyedChanges(List.of());

    MergeWriter(TableSnapshot snapshot, long memory) {
        table = snapshot.table();
        writer = new KeyedWriter(snapshot, WriteMode.LOAD, new MemoryBudget(memory));
    }

    @Override
    public void write(StructVector rows) {
        writer.write(rows);
    }

    @Override
    public void finish() {
        changes = writer.flush();
    }

    @Override
    public void addTo(RowChanges rows) {
        merger.resolve(rows, List.of(changes));
    }

    @Override
    public void close(boolean mayBeCommitted) {
        writer.abort();
        if (!mayBeCommitted) {
            table.discard(changes.files());
        }
    }
}
