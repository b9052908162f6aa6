package io.alluvium.internal.table.progress;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.Serializable;

/**
 * Positions {@code from} (inclusive) to {@code to} (exclusive) of the input that has this name.
 *
 * @param leaderEpoch tells the input as it was at {@code to} from a copy that has diverged before that
 */
public record Range(String name, long from, long to, int leaderEpoch) implements Serializable {
    public static final int NO_LEADER_EPOCH = -1;

    public Range {
        checkArgument(0 <= from && from <= to, "%s cannot go from %s to %s", name, from, to);
    }

    public Range(String name, long from, long to) {
        this(name, from, to, NO_LEADER_EPOCH);
    }

    public Range followedBy(Range next) {
        checkArgument(next.name.equals(name) && next.from == to, "%s does not follow %s", next, this);
        return new Range(name, from, next.to, next.leaderEpoch);
    }
}
