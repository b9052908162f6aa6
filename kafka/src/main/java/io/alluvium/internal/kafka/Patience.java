package io.alluvium.internal.kafka;

import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.common.errors.InterruptException;

/** Spaces the attempts at something that may succeed later, until a time has passed. */
final class Patience {
    private final Instant deadline;
    private final Duration pause;

    Patience(Duration total, Duration pause) {
        deadline = Instant.now().plus(total);
        this.pause = pause;
    }

    /** Waits for the next attempt, or returns false at once if there is to be none. */
    boolean pause() {
        if (Instant.now().isAfter(deadline)) {
            return false;
        }
        try {
            Thread.sleep(pause.toMillis());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
        return true;
    }
}
