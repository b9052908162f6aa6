package io.alluvium.internal.schemas.registry;

import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.Map;

/**
 * How long to keep asking for an id that the registry does not know. A replica learns of a new id a little after the
 * producer, so each id gets one wait. Bytes that only look like framing can spell any number of ids, so the waits share
 * an allowance, which grows back by a tenth of the time that passes. Times are nanoseconds.
 */
final class UnknownIds {
    private static final int WAITS_IN_A_ROW = 3;
    private static final int TIME_PER_WAIT = 10;

    private final long wait;
    private final Map<Object, Long> deadlines =
            CacheBuilder.newBuilder().maximumSize(10_000).<Object, Long>build().asMap();
    private long allowance;
    private long lastGrant;

    UnknownIds(Duration wait, long now) {
        this.wait = wait.toNanos();
        allowance = WAITS_IN_A_ROW * this.wait;
        lastGrant = now;
    }

    /** When to give up. It is the same for every caller, and lies in the past once the id has had its wait. */
    synchronized long deadline(Object id, long now) {
        return deadlines.computeIfAbsent(id, unused -> {
            allowance = Math.min(WAITS_IN_A_ROW * wait, allowance + (now - lastGrant) / TIME_PER_WAIT);
            lastGrant = now;
            long granted = Math.min(wait, allowance);
            allowance -= granted;
            return now + granted;
        });
    }

    /** The wait was not in vain, so it costs later ids nothing. */
    synchronized void found(Object id) {
        if (deadlines.remove(id) != null) {
            allowance += wait;
        }
    }
}
