package io.alluvium.internal.schemas.messages;

import io.alluvium.internal.errors.Command;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;

/** A change event that empties the table. Unless the caller can put it in order with the other changes, it is bad. */
public final class TruncateException extends BadMessageException {
    private static final long serialVersionUID = 1;

    public TruncateException() {
        super(Problem.of("The source table was truncated. Debezium sends that to one partition only, so it cannot be"
                        + " put in order with the changes of the others.")
                .remedy(
                        "Pass this message with %s, and then remove the rows from before it with %s.",
                        Option.ON_BAD_RECORD.with("dead-letter"), Command.of("delete")));
    }
}
