package io.alluvium.internal.jobs.ingest;

import com.google.common.base.Ticker;
import java.time.Duration;
import java.util.Optional;

/** Tells when messages that have been read wait much longer than they should for their commit. For one thread at a time. */
final class SlowCommits {
    private static final Duration GRACE = Duration.ofSeconds(10);
    private static final Duration BETWEEN_NOTICES = Duration.ofMinutes(10);

    private final Duration interval;
    private final boolean bounded;
    private final Ticker clock;
    private boolean waiting;
    private long since;
    private long due;
    private long quietUntil;

    /** @param bounded whether the job commits as soon as it has caught up, and ends */
    SlowCommits(Duration interval, boolean bounded, Ticker clock) {
        this.interval = interval;
        this.bounded = bounded;
        this.clock = clock;
        quietUntil = clock.read();
    }

    void read(boolean caughtUp) {
        if (!waiting) {
            waiting = true;
            since = clock.read();
        }
        due = bounded && caughtUp ? Math.min(clock.read(), since + interval.toNanos()) : since + interval.toNanos();
    }

    /** @param all false if messages have been read that the commit left to the next */
    void committed(boolean all) {
        waiting = false;
        if (!all) {
            read(false);
        }
    }

    /** How long the messages have waited, if it is time to say so. */
    Optional<Duration> overdue() {
        long now = clock.read();
        if (!waiting || now - due < GRACE.toNanos() || now - quietUntil < 0) {
            return Optional.empty();
        }
        quietUntil = now + BETWEEN_NOTICES.toNanos();
        return Optional.of(Duration.ofNanos(now - since));
    }
}
