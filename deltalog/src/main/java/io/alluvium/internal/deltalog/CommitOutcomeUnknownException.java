package io.alluvium.internal.deltalog;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Command;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.storage.TableLocation;
import java.io.IOException;

/**
 * Storage failed while a commit was written, and could not say afterwards whether it was. Its files must stay. After
 * any other exception or error from a commit, nothing was committed.
 */
public final class CommitOutcomeUnknownException extends AlluviumException {
    private static final long serialVersionUID = 2;

    public CommitOutcomeUnknownException(TableLocation table, long version, IOException cause) {
        super(
                Problem.of(
                                "Storage failed while version %s of %s was written (%s), and it may or may not be committed.",
                                version, table, cause.getMessage())
                        .remedy("'%s' shows which.", Command.of("history"))
                        .passing(),
                cause);
    }
}
