package io.alluvium.internal.compaction;

import io.alluvium.internal.compaction.policy.Words;
import java.util.List;

/**
 * What a run did.
 *
 * @param rowsEncoded the rows that were written again, not counting those copied as bytes
 * @param complete false if a limit ended it while steps were due
 */
public record Summary(int steps, long rowsEncoded, List<String> failures, boolean complete) {
    /** How a command ends after it has reported each failure. */
    public static String describeFailures(int count) {
        return "Compaction met " + Words.count(count, "failure") + " and did the rest of its work. No row is lost."
                + " 'alluvium verify --deep' checks the table's files.";
    }
}
