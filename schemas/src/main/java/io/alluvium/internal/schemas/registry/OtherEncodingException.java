package io.alluvium.internal.schemas.registry;

import io.alluvium.internal.schemas.messages.BadMessageException;

/** A message names a registered schema that is not of the format's encoding. */
public final class OtherEncodingException extends BadMessageException {
    private static final long serialVersionUID = 1;

    /** The registry's name for the encoding that the message does have. */
    public final String type;

    OtherEncodingException(SchemaId id, String type, String expected) {
        super("The registry's " + id + " is " + type + ", not " + expected + ".");
        this.type = type;
    }
}
