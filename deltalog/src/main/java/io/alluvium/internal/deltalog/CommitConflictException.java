package io.alluvium.internal.deltalog;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;

/** The table changed so that a commit no longer applies. Nothing was committed, and doing the work again may succeed. */
public final class CommitConflictException extends AlluviumException {
    private static final long serialVersionUID = 2;

    public CommitConflictException(String cause) {
        this(Problem.of(cause));
    }

    public CommitConflictException(Problem problem) {
        super(problem.passing());
    }
}
