package io.alluvium.internal.errors;

import org.jspecify.annotations.Nullable;

/**
 * A failure that was written for the user. A job ends on it unless its problem {@link Problem#passes passes}, whereas it
 * restarts on any other exception.
 */
public class AlluviumException extends RuntimeException {
    private static final long serialVersionUID = 2;

    private final Problem problem;
    private Wording wording = Wording.COMMAND_LINE;

    /** For a cause that has no way out, or is its own. */
    public AlluviumException(String cause) {
        this(Problem.of(cause));
    }

    public AlluviumException(String cause, @Nullable Throwable origin) {
        this(Problem.of(cause), origin);
    }

    public AlluviumException(Problem problem) {
        this(problem, null);
    }

    public AlluviumException(Problem problem, @Nullable Throwable origin) {
        super(origin);
        this.problem = problem;
    }

    public Problem problem() {
        return problem;
    }

    /** For a front end that the exception passes through, since Flink prints whatever the message is. */
    public void wordFor(Wording frontEnd) {
        wording = frontEnd;
    }

    @Override
    public String getMessage() {
        return problem.worded(wording);
    }
}
