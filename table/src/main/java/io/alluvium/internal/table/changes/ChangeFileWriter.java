package io.alluvium.internal.table.changes;

import static java.util.stream.Collectors.groupingBy;

import io.alluvium.internal.columnar.parquet.WriteOptions;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.partition.Partition;
import io.alluvium.internal.table.read.Constants;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.write.OpenFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes a commit's part of the change data feed: one file for each partition in which rows changed. */
final class ChangeFileWriter {
    private static final String FOLDER = "_change_data/";
    private static final long ROWGROUP_BYTES = 16 << 20;
    private static final int ROWGROUP_ROWS = 500_000;

    private final TableSnapshot snapshot;
    private final Partition partition;
    private final StructType stored;
    private final StructVector buffer;
    private @Nullable OpenFile output;

    private ChangeFileWriter(TableSnapshot snapshot, Partition partition, StructType stored) {
        this.snapshot = snapshot;
        this.partition = partition;
        this.stored = stored;
        buffer = new StructVector(Constants.append(stored, ChangeType.COLUMN));
    }

    static void write(TableSnapshot snapshot, StructType schema, List<ChangedFile> files, Commit commit) {
        StructType stored = snapshot.partitioning().fileSchema(schema);
        files.stream()
                .filter(file -> file.isAdded() || file.deletedNow() > 0)
                .collect(groupingBy(file -> file.file().partition()))
                .forEach((partition, members) ->
                        new ChangeFileWriter(snapshot, partition, stored).write(members, commit));
    }

    private void write(List<ChangedFile> files, Commit commit) {
        try {
            for (ChangedFile file : files) {
                for (ChangeType type : ChangeType.values()) {
                    copy(file.file(), file.rows(type), type);
                }
            }
            writeRowgroup();
            if (output != null) {
                DataFile written = output.finish(Map.of());
                output = null;
                commit.addChangeFiles(List.of(written)).deleteIfUncommitted(written.storagePath());
            }
        } catch (IOException e) {
            throw snapshot.table().failure(e);
        } finally {
            if (output != null) {
                output.abort();
            }
        }
    }

    private void copy(DataFile file, RoaringBitmap positions, ChangeType type) throws IOException {
        if (positions.isEmpty()) {
            return;
        }
        try (TableReader reader = TableReader.open(snapshot, file, stored, positions)) {
            for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                buffer.appendRange(Constants.append(rows, ChangeType.COLUMN, type.toString()), 0, rows.size());
                if (buffer.size() >= ROWGROUP_ROWS || buffer.usedBytes(0, buffer.size()) >= ROWGROUP_BYTES) {
                    writeRowgroup();
                }
            }
        }
    }

    private void writeRowgroup() throws IOException {
        if (buffer.size() > 0) {
            if (output == null) {
                String path = FOLDER + OpenFile.newPath(snapshot, partition, "changes");
                output = new OpenFile(snapshot, partition, path, buffer.schema(), WriteOptions.DELTASTORE);
            }
            output.writer().write(buffer, 0, buffer.size());
            buffer.clear();
        }
    }
}
