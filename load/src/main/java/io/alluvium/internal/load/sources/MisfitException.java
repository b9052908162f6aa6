package io.alluvium.internal.load.sources;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;

/** A record that the columns do not hold. Those that are inferred from all records may. */
public final class MisfitException extends AlluviumException {
    private static final long serialVersionUID = 1;

    MisfitException(String place, Problem reason) {
        super(reason.at("%s: ", place));
    }
}
