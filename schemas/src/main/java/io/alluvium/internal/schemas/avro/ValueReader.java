package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.schemas.messages.BadMessageException;

/** Reads one Avro value into the vector that it is bound to. A class, since those are called faster than interfaces. */
public abstract class ValueReader {
    public abstract void read(AvroInput input) throws BadMessageException;

    /** Reads the next value of each datum, in their order. Its errors are never shown. */
    void readEach(AvroInputs inputs) throws BadMessageException {
        for (int index = 0; index < inputs.count(); index++) {
            inputs.read(index, this);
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
