package io.alluvium.internal.load;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.load.sources.Batch;
import io.alluvium.internal.load.sources.Source;
import io.alluvium.internal.schemas.DecoderSettings;
import java.util.List;

/** Decodes sources on several threads, and hands their batches on in order. So the error that is seen is the first. */
final class OrderedDecoding implements AutoCloseable {
    private final Workers<Batch> workers;
    private final int window;
    private final Workers.Receiver<Batch> receiver;

    /** Whether a failure is that of a batch, rather than of the source that is being read. */
    private boolean delivering;

    OrderedDecoding(int threads, Workers.Receiver<Batch> receiver) {
        this.receiver = receiver;
        workers = new Workers<>("load-decoder", threads);
        window = threads + 1;
    }

    void read(List<Source> sources, DecoderSettings settings, StructType schema) throws InterruptedException {
        for (Source source : sources) {
            try {
                source.read(settings, schema, work -> {
                    workers.submit(work);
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
        workers.awaitAllBut(count, receiver);
        delivering = false;
    }
}
