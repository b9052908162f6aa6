package io.alluvium.internal.table;

import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Storage failed while a commit was written, and could not say afterwards whether it was. Its files must stay. After
 * any other exception or error from a commit, nothing was committed.
 */
public final class CommitOutcomeUnknownException extends UncheckedIOException {
    private static final long serialVersionUID = 1;

    public CommitOutcomeUnknownException(String message, IOException cause) {
        super(message, cause);
    }
}
