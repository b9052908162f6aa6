package io.alluvium.internal.errors;

import org.jspecify.annotations.Nullable;

/**
 * A failure that trying again cannot cure. Its message names the place, the cause and the way out. A job ends on it,
 * whereas it restarts on an I/O error.
 */
public class AlluviumException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public AlluviumException(String message) {
        super(message);
    }

    public AlluviumException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
