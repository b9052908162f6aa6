package io.alluvium.internal.bench.scale;

import io.alluvium.internal.bench.compaction.LineitemRows;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.commit.Alter;
import io.alluvium.internal.table.commit.Append;
import io.alluvium.internal.table.commit.CheckedRows;
import io.alluvium.internal.table.commit.NewRows;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Any number of real data files for the price of a few: hard links to one rowgroup of lineitem. */
public final class Clones {
    public static final int ROWS = 1000;

    /** File systems limit the links to one file. */
    private static final int LINKS_PER_COPY = 30_000;

    private final Path folder;
    private final Table table;
    private final DataFile original;
    private Path linked;
    private int count;

    /** Creates an empty table, in which a clone is a full rowgroup in a file of the target size. */
    public Clones(Path folder) throws IOException {
        this.folder = folder;
        StructVector rows = LineitemRows.generate(ROWS);
        table = Table.open(TableLocation.of(folder));
        TableSnapshot empty = Alter.define(
                table,
                TableDefinition.of(rows.schema())
                        .withSettings(Map.of("rowgroup.max-rows", Integer.toString(ROWS), "file.target-size", "32KB")));
        try (TableWriter writer = new TableWriter(empty, WriteMode.STREAMING, new BufferPool(1 << 26))) {
            writer.write(rows);
            original = writer.flush().files().get(0);
        }
        linked = folder.resolve(original.storagePath());
    }

    public Table table() {
        return table;
    }

    /** A file that no commit names yet. */
    public DataFile next() {
        String name = UUID.randomUUID() + ".parquet";
        try {
            if (++count % LINKS_PER_COPY == 0) {
                linked = Files.copy(linked, folder.resolve(name));
            } else {
                Files.createLink(folder.resolve(name), linked);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new DataFile(
                name,
                Partition.NONE,
                original.size(),
                table.clock().millis(),
                ROWS,
                original.statistics(),
                original.tags(),
                null);
    }

    void commit(int files) {
        List<DataFile> added = Stream.generate(this::next).limit(files).toList();
        new Append(NewRows.of(List.of(
                        CheckedRows.of(new WrittenFiles(added, table.snapshot().schema()), Map.of()))))
                .commit(table, attempt -> Notes.of("WRITE"));
    }
}
