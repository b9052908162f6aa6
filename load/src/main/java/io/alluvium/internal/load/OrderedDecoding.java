package io.alluvium.internal.load;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decodes files on several threads, and hands their batches on in order. So the error that is seen is the first. */
final class OrderedDecoding implements AutoCloseable {
    private final DecoderSettings settings;
    private final StructType schema;
    private final Receiver receiver;
    private final Workers workers;
    private final int window;
    private final Deque<Future<Batch>> underWay = new ArrayDeque<>();

    @FunctionalInterface
    interface Receiver {
        void accept(Batch batch) throws InterruptedException;
    }

    OrderedDecoding(DecoderSettings settings, StructType schema, int threads, Receiver receiver) {
        this.settings = settings;
        this.schema = schema;
        this.receiver = receiver;
        workers = new Workers("load-decoder", threads);
        window = threads + 1;
    }

    void read(List<SourceFile> files) throws InterruptedException {
        for (SourceFile file : files) {
            try (BatchSource source = BatchSource.open(file, settings, schema)) {
                StructVector folderValues =
                        file.folderValues().isEmpty() ? null : FolderColumns.read(file, settings, schema);
                for (Supplier<Batch> next = next(source, file); next != null; next = next(source, file)) {
                    Supplier<Batch> work = next;
                    underWay.add(workers.submit(
                            folderValues == null ? work : () -> FolderColumns.fill(work.get(), folderValues)));
                    deliverAllBut(window);
                }
            } catch (IOException e) {
                throw file.unreadable(e);
            }
        }
        deliverAllBut(0);
    }

    /** Hands on a table's live rows, partition after partition, so that few buffers are open at a time. */
    void read(TableSnapshot table) throws InterruptedException {
        StructType source = table.partitioning().sourceSchema(table.schema());
        Projection kept = new Projection(settings.columns());
        Renaming renaming = Renaming.of(settings, schema);
        StructType wanted = new StructType(source.fields().stream()
                .filter(field -> kept.keeps(renaming.column(field.name(), source)))
                .toList());
        for (Rowgroup rowgroup : RowgroupDirectory.of(table).rowgroups()) {
            for (FileSlice slice : rowgroup.slices()) {
                String place = "A row of " + table.table().location() + "/"
                        + slice.file().id();
                try (TableReader reader = TableReader.open(table, slice, wanted)) {
                    for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                        StructVector renamed = renaming.apply(Batch.copy(rows, 0, rows.size()), source, kept);
                        receiver.accept(new Batch(Conform.to(schema, renamed), row -> place));
                    }
                }
            }
        }
    }

    @Override
    public void close() {
        workers.close();
    }

    private @Nullable Supplier<Batch> next(BatchSource source, SourceFile file)
            throws IOException, InterruptedException {
        try {
            return source.next();
        } catch (AlluviumException e) {
            deliverAllBut(0);
            throw file.named(e);
        }
    }

    private void deliverAllBut(int count) throws InterruptedException {
        while (underWay.size() > count) {
            receiver.accept(Workers.await(underWay.remove()));
        }
    }
}
