package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.schemas.messages.BadMessageException;

/** Reads one Avro value into the vector that it is bound to. A class, since those are called faster than interfaces. */
public abstract class ValueReader {
    public abstract void read(AvroInput input) throws BadMessageException;

    /**
     * Reads the next value of each of these inputs, in their order. Its errors are never shown. A common type repeats this
     * loop in its own class, where the call is compiled away and the processor works on several inputs at once.
     */
    void readEach(AvroInput[] inputs, int from, int to) throws BadMessageException {
        for (int index = from; index < to; index++) {
            read(inputs[index]);
        }
    }

    /** The body of a reader for a type that is too rare to deserve a class. */
    @FunctionalInterface
    public interface Body {
        void read(AvroInput input) throws BadMessageException;
    }

    public static ValueReader of(Body body) {
        return new ValueReader() {
            @Override
            public void read(AvroInput input) throws BadMessageException {
                body.read(input);
            }
        };
    }
}
