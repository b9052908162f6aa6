package io.alluvium.internal.errors;

import org.jspecify.annotations.Nullable;

/** A wrong call or setting, for which a command exits with status 2. */
public final class UsageException extends AlluviumException {
    private static final long serialVersionUID = 1;

    public UsageException(String message) {
        super(message);
    }

    public UsageException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    public UsageException(Problem problem) {
        super(problem);
    }

    public UsageException(Problem problem, @Nullable Throwable origin) {
        super(problem, origin);
    }
}
