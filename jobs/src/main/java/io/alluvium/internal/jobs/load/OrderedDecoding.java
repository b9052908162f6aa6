package io.alluvium.internal.jobs.load;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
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
