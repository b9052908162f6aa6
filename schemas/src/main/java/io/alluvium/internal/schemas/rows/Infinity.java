package io.alluvium.internal.schemas.rows;

import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;

/**
 * Postgres's {@code infinity} and {@code -infinity}, which become the last and the first value that every reader can
 * show. Debezium sends them as those words, or as what its conversions leave of the JDBC driver's two stand-ins.
 */
public final class Infinity {
    private static final int LAST_DAY = (int) LocalDate.of(9999, 12, 31).toEpochDay();
    private static final int FIRST_DAY = (int) LocalDate.of(1, 1, 1).toEpochDay();
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    private static final long DRIVER_POSITIVE = 9223372036825200000L;
    private static final long DRIVER_NEGATIVE = -9223372036832400000L;
    private static final int POSITIVE_DAY = (int) LocalDate.of(-5877611, 6, 21).toEpochDay();

    private Infinity() {}

    /** 1 for infinity, -1 for its opposite, and 0 for any other text. */
    static int signOf(String text) {
        return switch (text) {
            case "infinity", "+294247-01-10T04:00:25.2Z", "-5877611-06-21Z" -> 1;
            case "-infinity", "-290308-12-21T19:59:27.6Z", "-5877611-06-22Z" -> -1;
            default -> 0;
        };
    }

    /** As {@link #signOf(String)}, for milliseconds or microseconds. */
    static int signOf(long count, long microsPerUnit) {
        if (count == DRIVER_POSITIVE || count == DRIVER_POSITIVE / microsPerUnit) {
            return 1;
        }
        return count == DRIVER_NEGATIVE || count == DRIVER_NEGATIVE / microsPerUnit ? -1 : 0;
    }

    /** As {@link #signOf(String)}, for a date or a timestamp that was stored for one. */
    static int signOf(TemporalAccessor time) {
        LocalDate date = LocalDate.from(time);
        LocalTime clock = time.query(TemporalQueries.localTime());
        if (date.toEpochDay() == LAST_DAY && (clock == null || clock.equals(LocalTime.MAX.withNano(999_999_000)))) {
            return 1;
        }
        return date.toEpochDay() == FIRST_DAY && (clock == null || clock.equals(LocalTime.MIN)) ? -1 : 0;
    }

    static long micros(int sign) {
        return sign > 0 ? (LAST_DAY + 1) * MICROS_PER_DAY - 1 : FIRST_DAY * MICROS_PER_DAY;
    }

    /** The day to store for one that may be a stand-in. */
    public static int resolve(int day) {
        if (day >= FIRST_DAY) {
            return day;
        }
        return day == POSITIVE_DAY ? LAST_DAY : day == POSITIVE_DAY + 1 ? FIRST_DAY : day;
    }
}
