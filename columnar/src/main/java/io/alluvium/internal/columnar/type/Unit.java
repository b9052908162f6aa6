package io.alluvium.internal.columnar.type;

import java.io.Serializable;
import java.util.List;

/**
 * What the whole numbers or strings of a column stand for, where Delta has no type for it. A table stores the name. One
 * that is not listed here is a logical type of the source's own, which equals itself and converts to nothing.
 */
public record Unit(String name) implements Serializable {
    public static final Unit NONE = new Unit("");

    public static final Unit TIME_MILLIS = new Unit("time-millis");
    public static final Unit TIME_MICROS = new Unit("time-micros");
    public static final Unit TIME_NANOS = new Unit("time-nanos");
    public static final Unit DURATION_MICROS = new Unit("duration-micros");
    public static final Unit DURATION_NANOS = new Unit("duration-nanos");
    public static final Unit TIMESTAMP_NANOS = new Unit("timestamp-nanos");
    public static final Unit LOCAL_TIMESTAMP_NANOS = new Unit("local-timestamp-nanos");

    /** The digits of a number that has no fixed scale. */
    public static final Unit DECIMAL_TEXT = new Unit("decimal-text");
    /** A date, a time of day or both, in ISO 8601. */
    public static final Unit TIME_TEXT = new Unit("time-text");

    private static final List<Unit> TIMES = List.of(TIME_MILLIS, TIME_MICROS, TIME_NANOS);
    private static final List<Unit> DURATIONS = List.of(DURATION_MICROS, DURATION_NANOS);

    public boolean isNone() {
        return name.isEmpty();
    }

    /** Whether the values are strings, of which several may spell one value. */
    public boolean isText() {
        return equals(DECIMAL_TEXT) || equals(TIME_TEXT);
    }

    public boolean isTimeOfDay() {
        return TIMES.contains(this);
    }

    public boolean isDuration() {
        return DURATIONS.contains(this);
    }

    public boolean isTimestamp() {
        return equals(TIMESTAMP_NANOS) || equals(LOCAL_TIMESTAMP_NANOS);
    }

    /** Whether the other counts the same thing in steps of another size. */
    public boolean scalesTo(Unit other) {
        return !equals(other) && ((isTimeOfDay() && other.isTimeOfDay()) || (isDuration() && other.isDuration()));
    }

    /** The nanoseconds in one step of a time of day, a duration or a timestamp. */
    public long nanos() {
        return name.endsWith("-millis") ? 1_000_000 : name.endsWith("-micros") ? 1000 : 1;
    }

    /**
     * Converts to a unit that this one {@link #scalesTo}.
     *
     * @throws ArithmeticException if no long holds the result exactly
     */
    public long convert(long count, Unit to) {
        if (nanos() >= to.nanos()) {
            return Math.multiplyExact(count, nanos() / to.nanos());
        }
        long steps = to.nanos() / nanos();
        if (count % steps != 0) {
            throw new ArithmeticException(count + " as " + this + " is no whole number as " + to);
        }
        return count / steps;
    }

    @Override
    public String toString() {
        return name;
    }
}
