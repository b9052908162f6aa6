package io.alluvium.internal.table;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.storage.TableLocation;

/** Another engine has replaced an earlier commit of this writer. The call that throws this has committed nothing. */
public final class CommitOverwrittenException extends AlluviumException {
    private static final long serialVersionUID = 1;

    /** How to keep it from happening again. */
    static final String CURE = "Let only engines that claim a version atomically write beside Alluvium. Spark's default"
            + " log stores for S3 and for local disks do not.";

    private final long version;

    CommitOverwrittenException(TableLocation table, long version) {
        super(Problem.of(
                        "Another engine has overwritten version %s of %s, which this writer had committed, so the table may"
                                + " lack that commit's changes.",
                        version, table)
                .remedy(CURE));
        this.version = version;
    }

    public long version() {
        return version;
    }
}
