package io.alluvium.internal.load;

import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** A table writer with a thread of its own, and a short queue of work for it. */
final class WriterLane implements AutoCloseable {
    private static final int QUEUE_LENGTH = 4;

    private final Workers thread = new Workers("load-writer", 1);
    private final Deque<Future<Boolean>> queued = new ArrayDeque<>();
    private final BufferPool pool;
    private final TableWriter writer;
    private volatile boolean stopped;

    WriterLane(TableSnapshot snapshot, long memory) {
        pool = new BufferPool(snapshot.table().memory(), memory);
        writer = new TableWriter(snapshot, WriteMode.LOAD, pool);
    }

    /** Waits while the queue is full, and throws what earlier work has thrown. */
    void submit(Consumer<TableWriter> work) throws InterruptedException {
        awaitAllBut(QUEUE_LENGTH);
        queued.add(thread.submit(() -> run(work)));
    }

    /** The writer, once this lane has done all its work. */
    TableWriter whenIdle() throws InterruptedException {
        awaitAllBut(0);
        return writer;
    }

    /** Deletes the files that no flush has handed over. */
    @Override
    public void close() {
        stopped = true;
        thread.close();
        writer.close();
        pool.close();
    }

    private boolean run(Consumer<TableWriter> work) {
        try {
            if (!stopped) {
                work.accept(writer);
            }
            return !stopped;
        } catch (RuntimeException | Error e) {
            stopped = true;
            throw e;
        }
    }

    private void awaitAllBut(int count) throws InterruptedException {
        while (queued.size() > count) {
            Workers.await(queued.remove());
        }
    }
}
