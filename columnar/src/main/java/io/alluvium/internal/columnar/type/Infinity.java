package io.alluvium.internal.columnar.type;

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
    private static final int POSITIVE_DAY = (int) LocalDate.of(5877611, 6, 21).toEpochDay();
    private static final int NEGATIVE_DAY = (int) LocalDate.of(-5877611, 6, 22).toEpochDay();
    /** Older versions let the positive one overflow. */
    private static final int OVERFLOWN_DAY = NEGATIVE_DAY - 1;

    /** Thousands of years in milliseconds, and well short of every stand-in. */
    private static final long ORDINARY_COUNT = 1L << 52;

    private Infinity() {}

    /** 1 for infinity, -1 for its opposite, and 0 for any other text. */
    public static int signOf(String text) {
        return switch (text) {
            case "infinity",
                    "+292278994-08-16T23:00:00Z",
                    "+294247-01-10T04:00:25.2Z",
                    "+5877611-06-21Z",
                    "-5877611-06-21Z" -> 1;
            case "-infinity", "-292275055-05-16T23:00:00Z", "-290308-12-21T19:59:27.6Z", "-5877611-06-22Z" -> -1;
            default -> 0;
        };
    }

    /** As {@link #signOf(String)}, for milliseconds or microseconds. */
    public static int signOf(long count, long microsPerUnit) {
        if (count < ORDINARY_COUNT && count > -ORDINARY_COUNT) {
            return 0;
        }
        long driver = count > 0 ? DRIVER_POSITIVE : DRIVER_NEGATIVE;
        return count == driver || count == driver / microsPerUnit || count == Long.MAX_VALUE || count == Long.MIN_VALUE
                ? Long.signum(count)
                : 0;
    }

    /** The number by which a stored value compares. A table may hold stand-ins, and those equal their infinity. */
    public static long resolve(DataType type, long stored) {
        if (type == PrimitiveType.DATE) {
            return resolve((int) stored);
        }
        int sign = type == PrimitiveType.TIMESTAMP ? signOf(stored, 1) : 0;
        return sign == 0 ? stored : micros(sign);
    }

    /** As {@link #signOf(String)}, for a date or a timestamp that was stored for one. */
    public static int signOf(TemporalAccessor time) {
        LocalDate date = LocalDate.from(time);
        LocalTime clock = time.query(TemporalQueries.localTime());
        if (date.toEpochDay() == LAST_DAY && (clock == null || clock.equals(LocalTime.MAX.withNano(999_999_000)))) {
            return 1;
        }
        return date.toEpochDay() == FIRST_DAY && (clock == null || clock.equals(LocalTime.MIN)) ? -1 : 0;
    }

    public static long micros(int sign) {
        return sign > 0 ? (LAST_DAY + 1) * MICROS_PER_DAY - 1 : FIRST_DAY * MICROS_PER_DAY;
    }

    /** The day to store for one that may be a stand-in. */
    public static int resolve(int day) {
        return day == POSITIVE_DAY || day == OVERFLOWN_DAY ? LAST_DAY : day == NEGATIVE_DAY ? FIRST_DAY : day;
    }
}
