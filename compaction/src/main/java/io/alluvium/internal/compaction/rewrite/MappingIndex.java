package io.alluvium.internal.compaction.rewrite;

import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.sort.RowOrder;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.deltalog.features.Features;
import io.alluvium.internal.table.FileNames;
import io.alluvium.internal.table.OwnedFiles;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.write.OpenFile;
import java.io.IOException;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Where a target's rows went, from their numbers as they were read to their numbers as they were written. It lies in
 * the table's storage until the step is committed or dropped, since it has an entry for each row that moved.
 *
 * @param file null if no row moved, or if the table had no deletion vectors to map
 */
public record MappingIndex(boolean rowsMoved, @Nullable DataFile file) implements Serializable {
    static final MappingIndex IN_ORDER = new MappingIndex(false, null);

    private static final StructType SCHEMA =
            StructType.of(new Field("from", PrimitiveType.LONG, false), new Field("to", PrimitiveType.LONG, false));

    /** Empty if it is not known where these rows went. */
    Optional<Roaring64NavigableMap> map(Roaring64NavigableMap read, TableSnapshot snapshot) {
        if (!rowsMoved || read.isEmpty()) {
            return Optional.of(read);
        }
        if (file == null) {
            return Optional.empty();
        }
        Roaring64NavigableMap unmoved = new Roaring64NavigableMap();
        unmoved.or(read);
        Roaring64NavigableMap written = new Roaring64NavigableMap();
        try (TableReader moves = TableReader.asWritten(snapshot.table(), file, SCHEMA)) {
            for (StructVector batch = moves.next(); batch != null; batch = moves.next()) {
                for (int row = 0; row < batch.size(); row++) {
                    long from = ((LongVector) batch.child(0)).get(row);
                    if (read.contains(from)) {
                        unmoved.removeLong(from);
                        written.addLong(((LongVector) batch.child(1)).get(row));
                    }
                }
            }
        }
        written.or(unmoved);
        return Optional.of(written);
    }

    /** Follows the rows through a sort, if there is one, and through the reordering of each rowgroup. */
    static final class Recorder implements AutoCloseable {
        private final TableSnapshot snapshot;
        private final boolean needed;
        private final OwnedFiles owner;
        private @Nullable OpenFile file;
        private boolean sorted;
        private boolean rowsMoved;
        private long written;

        /** The numbers of the sorted rows that no rowgroup holds yet. */
        private LongVector origins = (LongVector) Vector.of(PrimitiveType.LONG);

        Recorder(TableSnapshot snapshot, OwnedFiles owner) {
            this.owner = owner;
            this.snapshot = snapshot;
            needed = Features.DELETION_VECTORS.isIn(snapshot.protocol());
        }

        /** To be told of sorted rows before the writer gets them. */
        void sorted(LongVector numbers) {
            sorted = true;
            if (needed) {
                origins.appendRange(numbers, 0, numbers.size());
            }
        }

        void rowgroupWritten(RowOrder order, int rows) {
            if (sorted || order.movesRows()) {
                rowsMoved = true;
                if (needed) {
                    write(moves(order, rows));
                }
            }
            written += rows;
        }

        MappingIndex finish() {
            return new MappingIndex(rowsMoved, file == null ? null : file.finish(Map.of()));
        }

        @Override
        public void close() {
            if (file != null) {
                file.close();
            }
        }

        private StructVector moves(RowOrder order, int rows) {
            StructVector moves = new StructVector(SCHEMA);
            for (int position = 0; position < rows; position++) {
                int source = order.source(position);
                ((LongVector) moves.child(0)).append(sorted ? origins.get(source) : written + source);
                ((LongVector) moves.child(1)).append(written + position);
            }
            moves.endRows(rows);
            if (sorted) {
                origins = (LongVector) origins.copy(rows, origins.size());
            }
            return moves;
        }

        private void write(StructVector moves) {
            try {
                if (file == null) {
                    String path = FileNames.parquet("mapping", snapshot.table().clock());
                    owner.add(path);
                    file = new OpenFile(snapshot, Partition.NONE, path, SCHEMA, WriteOptions.DELTASTORE);
                }
                file.writer().write(moves, 0, moves.size());
            } catch (IOException e) {
                throw snapshot.table().failure(e);
            }
        }
    }
}
