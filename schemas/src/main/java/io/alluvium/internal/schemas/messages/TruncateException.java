package io.alluvium.internal.schemas.messages;

/** A change event that empties the table. Unless the caller can put it in order with the other changes, it is bad. */
public final class TruncateException extends BadMessageException {
    private static final long serialVersionUID = 1;

    public TruncateException() {
        super("The source table was truncated. Debezium sends that to one partition only, so it cannot be put in order"
                + " with the changes of the others. Pass this message with --on-bad-record dead-letter, and then remove the"
                + " rows from before it with alluvium delete.");
    }
}
