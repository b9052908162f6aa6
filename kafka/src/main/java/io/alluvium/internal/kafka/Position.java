package io.alluvium.internal.kafka;

import io.alluvium.internal.table.progress.Range;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * An offset of one copy of a partition's log. After an unclean election another copy has other messages at the same
 * offsets, and the leader epoch tells the two apart.
 *
 * @param leaderEpoch no less than that of any message before the offset, and no more than that of any from it on; or
 *     {@link Range#NO_LEADER_EPOCH}
 */
public record Position(long offset, int leaderEpoch) {
    public static Position unverified(long offset) {
        return new Position(offset, Range.NO_LEADER_EPOCH);
    }

    static Position of(long offset, Optional<Integer> leaderEpoch) {
        return new Position(offset, leaderEpoch.orElse(Range.NO_LEADER_EPOCH));
    }

    public boolean hasLeaderEpoch() {
        return leaderEpoch != Range.NO_LEADER_EPOCH;
    }

    OffsetAndMetadata forSeek() {
        return new OffsetAndMetadata(offset, hasLeaderEpoch() ? Optional.of(leaderEpoch) : Optional.empty(), "");
    }
}
