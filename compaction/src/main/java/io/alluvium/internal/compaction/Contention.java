package io.alluvium.internal.compaction;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.Optional;

/**
 * What a run makes of steps that other writers spoil, as copy-on-write does by replacing their input. Once that has
 * cost some time, every other round has a turn of its own, so that the other writers get on in between.
 */
final class Contention {
    private static final int MAX_LOST_ROUNDS = 10;
    private static final int MAX_LOST_LONG_ROUNDS = 2;
    private static final Duration WORTH_A_TURN = Duration.ofMillis(500);

    /** Maintenance is not worth holding a stream up for a longer step than this. */
    private static final Duration LONGEST_STEP = Duration.ofMinutes(1);

    private Duration wasted = Duration.ZERO;
    private Duration longest = Duration.ZERO;
    private boolean spoilt;
    private int lostRounds;

    void spoilt(Duration step) {
        spoilt = true;
        wasted = wasted.plus(step);
        longest = Comparators.max(longest, step);
    }

    /** Whether rounds should be short, with one commit each. */
    boolean isHigh() {
        return wasted.compareTo(WORTH_A_TURN) >= 0 && longest.compareTo(LONGEST_STEP) <= 0;
    }

    /** The work for which the round that begins should take a turn. */
    Optional<Duration> beginRound() {
        boolean due = spoilt && isHigh();
        spoilt = false;
        return due ? Optional.of(longest) : Optional.empty();
    }

    void endRound(boolean settledSomething) {
        lostRounds = settledSomething ? 0 : lostRounds + 1;
    }

    int lostRounds() {
        return lostRounds;
    }

    boolean isHopeless() {
        return lostRounds >= (longest.compareTo(LONGEST_STEP) > 0 ? MAX_LOST_LONG_ROUNDS : MAX_LOST_ROUNDS);
    }
}
