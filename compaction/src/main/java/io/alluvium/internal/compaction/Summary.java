package io.alluvium.internal.compaction;

import io.alluvium.internal.errors.Command;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.text.Text;
import java.util.List;

/**
 * What a run did.
 *
 * @param rowsEncoded the rows that were written again, not counting those copied as bytes
 * @param complete false if a limit ended it while steps were due
 */
public record Summary(int steps, long rowsEncoded, List<Problem> failures, boolean complete) {
    /** How a command ends after it has reported each failure. */
    public static Problem describeFailures(int count) {
        return Problem.of(
                        "Compaction met %s and did the rest of its work. No row is lost.", Text.count(count, "failure"))
                .remedy("'%s' checks the table's files.", Command.of("verify", Option.DEEP));
    }
}
