package io.alluvium.internal.schemas.rows;

import io.alluvium.internal.schemas.json.Shape;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;

/** The part of a decoder that knows a format. It appends to the {@link GrowingRows} that it was made with. */
@FunctionalInterface
public interface RowSource {
    /** May leave half a row behind when it throws. */
    void read(Message message) throws BadMessageException;

    /** Adds columns for the fields of a sample, if the format leaves their types to be inferred. */
    default void learn(Iterable<Message> sample, Shape.Strays strays) {}
}
