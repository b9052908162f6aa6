package io.alluvium.internal.compaction.cluster;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.parquet.RowgroupFileWriter;
import io.alluvium.internal.columnar.parquet.RowgroupReader;
import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.parquet.io.LocalInputFile;
import org.jspecify.annotations.Nullable;

/** Sorted rows in a temporary Parquet file, whose pages are small so that many such files can be read side by side. */
record SortedRun(Path path, StructType schema) {
    private static final WriteOptions OPTIONS = new WriteOptions(1, 4096, false);
    private static final int ROWGROUP_ROWS = 65_536;
    private static final long ROWGROUP_BYTES = 16 << 20;

    final class Writer implements Closeable {
        private final RowgroupFileWriter file;
        private final StructVector buffer = new StructVector(schema);

        Writer() throws IOException {
            file = new RowgroupFileWriter(Files.newOutputStream(path), schema, OPTIONS);
        }

        void write(KeyedRows batch) throws IOException {
            buffer.appendRange(batch.all(), 0, batch.size());
            if (buffer.size() >= ROWGROUP_ROWS || buffer.usedBytes(0, buffer.size()) >= ROWGROUP_BYTES) {
                flush();
            }
        }

        void finish() throws IOException {
            flush();
            file.finish();
        }

        @Override
        public void close() throws IOException {
            file.close();
        }

        private void flush() throws IOException {
            file.write(buffer, 0, buffer.size());
            buffer.clear();
        }
    }

    final class Reader implements Closeable {
        private final RowgroupFileReader file;
        private @Nullable RowgroupReader rowgroup;
        private int nextRowgroup;
        private KeyedRows batch = new KeyedRows(new StructVector(schema));
        private int nextRow;

        Reader() throws IOException {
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
        int compareEnds(Reader other) {
            return batch.compare(batch.size() - 1, other.batch, other.batch.size() - 1);
        }

        /** Moves on past the rows that do not come after the last of the other's batch, and copies them. */
        void takeUpToEndOf(Reader other, StructVector target) {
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
}
