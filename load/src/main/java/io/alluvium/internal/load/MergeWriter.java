package io.alluvium.internal.load;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.commit.CheckedRows;
import io.alluvium.internal.table.keyed.KeyedWriter;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.WriteMode;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/** Upserts rows into a keyed table. One writer sees them all in order, so the last row of a key wins. */
final class MergeWriter implements LoadWriter {
    private final Map<String, String> constraints;
    private final BufferPool pool;
    private final KeyedWriter writer;

    MergeWriter(TableSnapshot snapshot, long memory) {
        constraints = snapshot.constraints();
        pool = new BufferPool(snapshot.table().memory(), memory);
        writer = new KeyedWriter(snapshot, WriteMode.LOAD, pool);
    }

    @Override
    public void write(StructVector rows) {
        writer.write(rows, new BitSet());
    }

    @Override
    public List<CheckedRows> finish() {
        return List.of(new CheckedRows(writer.flush(), constraints));
    }

    @Override
    public void close() {
        writer.close();
        pool.close();
    }
}
