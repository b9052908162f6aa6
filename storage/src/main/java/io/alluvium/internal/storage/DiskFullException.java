package io.alluvium.internal.storage;

import io.alluvium.internal.errors.AlluviumException;
import org.jspecify.annotations.Nullable;

/** A write that found no room. */
public final class DiskFullException extends AlluviumException {
    private static final long serialVersionUID = 1;

    public DiskFullException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
