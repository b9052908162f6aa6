package io.alluvium.internal.load.files;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;

/** A record of a file that cannot be read, or that the table must not take. */
public final class BadRecordException extends AlluviumException {
    private static final long serialVersionUID = 1;

    /** @param place the file and the record */
    public BadRecordException(String place, Problem reason) {
        super(reason.at("%s: ", place));
    }
}
