package io.alluvium.internal.load;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.keyed.ChangeWriter;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.WriteMode;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A writer with a thread of its own, and a short queue of work for it. */
final class WriterLane implements AutoCloseable {
    private static final int QUEUE_LENGTH = 5;

    private final Workers<Boolean> thread = new Workers<>("load-writer", 1, QUEUE_LENGTH, done -> {});
    private final BufferPool pool;
    private final ChangeWriter writer;
    private volatile boolean stopped;

    WriterLane(TableSnapshot snapshot, long memory) {
        pool = new BufferPool(snapshot.table().memory(), memory);
        writer = ChangeWriter.of(snapshot, WriteMode.LOAD, pool);
    }

    void write(Supplier<StructVector> rows) throws InterruptedException {
        submit(files -> files.write(rows.get(), new BitSet()));
    }

    /** Waits while the queue is full, and throws what earlier work has thrown. */
    void submit(Consumer<ChangeWriter> work) throws InterruptedException {
        thread.submit(() -> {
            try {
                if (!stopped) {
                    work.accept(writer);
                }
                return !stopped;
            } catch (RuntimeException | Error e) {
                stopped = true;
                throw e;
            }
        });
    }

    /** The writer, once this lane has done all its work. */
    ChangeWriter whenIdle() throws InterruptedException {
        thread.awaitAllBut(0);
        return writer;
    }

    /** Gives up the files that no flush has handed over. */
    @Override
    public void close() {
        stopped = true;
        thread.close();
        writer.close();
        pool.close();
    }
}
