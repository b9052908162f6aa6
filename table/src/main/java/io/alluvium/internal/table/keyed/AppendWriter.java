package io.alluvium.internal.table.keyed;

import static com.google.common.base.Preconditions.checkArgument;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.write.TableWriter;
import java.util.BitSet;
import java.util.List;

/** Without a key, every change is a new row. */
record AppendWriter(TableWriter files) implements ChangeWriter {
    @Override
    public void write(StructVector rows, BitSet deletes) {
        checkArgument(deletes.isEmpty(), "a delete needs a primary key");
        files.write(rows);
    }

    @Override
    public void truncate() {
        throw new IllegalStateException("a truncate needs a primary key");
    }

    @Override
    public void absorb(ChangeWriter other) {
        files.absorb(((AppendWriter) other).files);
    }

    @Override
    public KeyedChanges flush() {
        WrittenFiles written = files.flush();
        return new KeyedChanges(
                written.files().isEmpty() ? List.of() : List.of(new KeyedChanges.Batch(false, null, written)));
    }

    @Override
    public void close() {
        files.close();
    }
}
