package io.alluvium.internal.load.sources;

import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;

/** Lends each thread a decoder that no other is using, so that plans and vectors serve many batches. One that fails is dropped. */
final class Decoders<D> {
    private final Supplier<D> factory;
    private final Queue<D> idle = new ConcurrentLinkedQueue<>();

    Decoders(Supplier<D> factory) {
        this.factory = factory;
    }

    Batch run(Function<D, Batch> work) {
        D decoder = Objects.requireNonNullElseGet(idle.poll(), factory);
        Batch batch = work.apply(decoder);
        idle.add(decoder);
        return batch;
    }
}
