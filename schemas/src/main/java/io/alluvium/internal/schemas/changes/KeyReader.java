package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;

/** Reads a message's key in one encoding. */
@FunctionalInterface
public interface KeyReader {
    /**
     * What a key has said of itself.
     *
     * @param count of its fields, which are a Debezium source's key
     * @param named whether it called the primary key's columns by their names; any other may be the id of something else
     */
    record KeyFields(int count, boolean named) {
        public static final KeyFields LONE_VALUE = new KeyFields(1, false);
    }

    /** Appends the key as a row whose other columns are null. */
    KeyFields append(Message.Part key) throws BadMessageException;
}
