package io.alluvium.internal.deltalog;

import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * The table changed so that a commit no longer applies. Nothing was committed, so its files can be deleted, and doing
 * the work again may succeed.
 */
public final class CommitConflictException extends UncheckedIOException {
    private static final long serialVersionUID = 1;

    public CommitConflictException(String message) {
        super(message, new IOException(message));
    }
}
