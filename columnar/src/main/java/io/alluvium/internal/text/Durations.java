package io.alluvium.internal.text;

import io.alluvium.internal.errors.UsageException;
import java.time.Duration;

/** Durations as users write them: {@code 500ms}, {@code 10s}, {@code 5min}, {@code 2h}, {@code 7d}. */
public final class Durations {
    private static final Units UNITS = new Units("a duration, such as 500ms, 10s, 5min, 2h or 7d")
            .with(1, "ms", "millisecond", "milliseconds")
            .with(1000, "s", "sec", "secs", "second", "seconds")
            .with(60_000, "min", "m", "mins", "minute", "minutes")
            .with(3_600_000, "h", "hr", "hour", "hours")
            .with(86_400_000, "d", "day", "days")
            .withUnprinted(604_800_000, "w", "week", "weeks");

    private Durations() {}

    /** @throws UsageException if the text is no duration */
    public static Duration parse(String text) {
        return Duration.ofMillis(UNITS.parse(text));
    }

    /** Spells a duration exactly, to the millisecond, so that {@link #parse} reads it back. */
    public static String format(Duration duration) {
        return duration.isZero() ? "0s" : UNITS.format(duration.toMillis());
    }

    /** Reads Delta's spelling, such as {@code interval 7 days}. */
    public static Duration parseInterval(String text) {
        return parse(text.replaceFirst("(?i)^\\s*interval", ""));
    }

    public static String formatInterval(Duration duration) {
        return "interval "
                + format(duration)
                        .replaceFirst("(?<=\\d)ms$", " milliseconds")
                        .replaceFirst("(?<=\\d)s$", " seconds")
                        .replaceFirst("(?<=\\d)min$", " minutes")
                        .replaceFirst("(?<=\\d)h$", " hours")
                        .replaceFirst("(?<=\\d)d$", " days");
    }
}
