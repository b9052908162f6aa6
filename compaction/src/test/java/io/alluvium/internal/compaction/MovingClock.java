package io.alluvium.internal.compaction;

import io.alluvium.internal.table.settings.Durations;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Stands still until a test moves it. */
final class MovingClock extends Clock {
    private volatile Instant now = Instant.now();

    synchronized void advance(String duration) {
        now = now.plus(Durations.parse(duration));
    }

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        return this;
    }
}
