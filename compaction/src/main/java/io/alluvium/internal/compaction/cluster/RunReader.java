package io.alluvium.internal.compaction.cluster;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.parquet.io.LocalInputFile;
import org.jspecify.annotations.Nullable;

/** Reads one run of an {@link ExternalSort} back, a batch at a time. */
final class RunReader implements Closeable {
    private final StructType schema;
    private final RowgroupFileReader file;
    private @Nullable RowgroupReader rowgroup;
    private int nextRowgroup;
    private KeyedRows batch;
    private int nextRow;

    RunReader(Path path, StructType schema) throws IOException {
        this.schema = schema;
        batch = new KeyedRows(new StructVector(schema));
        file = RowgroupFileReader.open(new LocalInputFile(path));
    }

    /** Reads on if the batch is used up, and returns false at the end. */
    boolean hasRows() throws IOException {
        while (nextRow == batch.size()) {
            StructVector rows = rowgroup == null ? null : rowgroup.next();
            if (rows != null) {
                batch = new KeyedRows(rows);
                nextRow = 0;
            } else if (nextRowgroup < file.rowgroupCount()) {
                rowgroup = file.read(nextRowgroup++, schema);
                batch = new KeyedRows(new StructVector(schema));
                nextRow = 0;
            } else {
                return false;
            }
        }
        return true;
    }

    /** Compares the last rows of the two batches. */
    int compareEnds(RunReader other) {
        return batch.compare(batch.size() - 1, other.batch, other.batch.size() - 1);
    }

    /** Moves on past the rows that do not come after the last of the other's batch, and copies them. */
    void takeUpToEndOf(RunReader other, StructVector target) {
        int from = nextRow;
        while (nextRow < batch.size() && batch.compare(nextRow, other.batch, other.batch.size() - 1) <= 0) {
            nextRow++;
        }
        target.appendRange(batch.all(), from, nextRow);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
