package io.alluvium.internal.table.changes;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.Constants;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.write.OpenFile;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.roaringbitmap.RoaringBitmap;

/** Copies rows into one partition's files of the change data feed. */
final class ChangeFileWriter {
    private static final String FOLDER = "_change_data/";

    /** Files are small, because one that holds a row which a rival changes has to be written again. */
    private static final int FILE_ROWS = 65_536;

    private static final long FILE_BYTES = 16 << 20;

    private final TableSnapshot snapshot;
    private final Partition partition;
    private final StructType copied;
    private final StructVector buffer;
    private final Consumer<FeedFile> written;
    private final Map<Source, RoaringBitmap> buffered = new HashMap<>();

    /** One type of change to the data file with this id. */
    record Source(String fileId, ChangeType type) {}

    /** A written file, and the positions that it has copied. */
    record FeedFile(DataFile file, Map<Source, RoaringBitmap> rows) {}

    /** @param copied those of the stored columns that get values */
    ChangeFileWriter(
            TableSnapshot snapshot,
            Partition partition,
            StructType stored,
            StructType copied,
            Consumer<FeedFile> written) {
        this.snapshot = snapshot;
        this.partition = partition;
        this.copied = copied;
        this.written = written;
        buffer = new StructVector(stored.plus(ChangeType.COLUMN));
    }

    void copy(DataFile file, RoaringBitmap positions, ChangeType type) {
        Source source = new Source(file.id(), type);
        try (TableReader reader = TableReader.open(snapshot, file, copied, positions)) {
            for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                StructVector typed = Constants.append(rows, ChangeType.COLUMN, type.toString());
                buffer.appendRange(Conform.to(buffer.schema(), typed), 0, rows.size());
                buffered.computeIfAbsent(source, absent -> new RoaringBitmap())
                        .or(positions.selectRange(reader.position(0), reader.position(rows.size() - 1) + 1L));
                if (buffer.size() >= FILE_ROWS || buffer.usedBytes(0, buffer.size()) >= FILE_BYTES) {
                    flush();
                }
            }
        }
    }

    void flush() {
        if (buffer.size() == 0) {
            return;
        }
        String path = FOLDER + OpenFile.newPath(snapshot, partition, "changes");
        written.accept(new FeedFile(OpenFile.write(snapshot, partition, path, buffer), Map.copyOf(buffered)));
        buffer.clear();
        buffered.clear();
    }
}
