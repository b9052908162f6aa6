package io.alluvium.internal.jobs.replay;

import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.decode.Letters;
import java.util.ArrayList;
import java.util.List;

/** What has become of the letters of a replay. */
public final class ReplayTally {
    private static final int EXAMPLES = 3;

    private final List<Problem> reasons = new ArrayList<>();
    private long replayed;
    private long rows;
    private long overridden;
    private long kept;

    ReplayTally() {}

    public long replayed() {
        return replayed;
    }

    public long rows() {
        return rows;
    }

    /** The rows that were left out because their key has changed again since. */
    public long overridden() {
        return overridden;
    }

    public long kept() {
        return kept;
    }

    /** Why the first few were kept. */
    public List<Problem> reasons() {
        return List.copyOf(reasons);
    }

    void add(List<Letter> letters, long newRows) {
        replayed += letters.size();
        rows += newRows;
        overridden += letters.stream()
                .mapToLong(letter -> letter.overridden().cardinality())
                .sum();
    }

    void keep(Letter letter, Problem reason) {
        if (kept++ < EXAMPLES) {
            reasons.add(reason.at("%s: ", Letters.place(letter.record())));
        }
    }
}
