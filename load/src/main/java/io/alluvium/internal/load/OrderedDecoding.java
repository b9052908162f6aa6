package io.alluvium.internal.load;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.load.sources.Batch;
import io.alluvium.internal.load.sources.Source;
import io.alluvium.internal.schemas.DecoderSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;

/** Decodes sources on several threads, and hands their batches on in order. So the error that is seen is the first. */
final class OrderedDecoding implements AutoCloseable {
    private final DecoderSettings settings;
    private final StructType schema;
    private final Receiver receiver;
    private final Workers workers;
    private final int window;
    private final Deque<Future<Batch>> underWay = new ArrayDeque<>();

    /** Whether a failure is that of a batch, rather than of the source that is being read. */
    private boolean delivering;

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

    void read(List<Source> sources) throws InterruptedException {
        for (Source source : sources) {
            try {
                source.read(settings, schema, work -> {
                    underWay.add(workers.submit(work));
                    deliverAllBut(window);
                });
            } catch (AlluviumException e) {
                if (delivering) {
                    throw e;
                }
                // A batch that is under way comes before what could not be read, and may be bad too.
                deliverAllBut(0);
                throw source.named(e);
            }
        }
        deliverAllBut(0);
    }

    @Override
    public void close() {
        workers.close();
    }

    private void deliverAllBut(int count) throws InterruptedException {
        delivering = true;
        while (underWay.size() > count) {
            receiver.accept(Workers.await(underWay.remove()));
        }
        delivering = false;
    }
}
