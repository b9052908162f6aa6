package io.alluvium.internal.schemas.rows;

import com.google.common.math.LongMath;
import io.alluvium.internal.columnar.type.Infinity;
import io.alluvium.internal.columnar.type.TypeConflictException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Quote;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/**
 * Reads ISO 8601 dates and times in the spellings that producers use: {@code T} or a space, optional seconds, any
 * number of fraction digits, and {@code Z}, {@code UTC}, {@code +02}, {@code +0200} or {@code +02:00}. It takes a
 * twentieth of the time of a {@code DateTimeFormatter}. One instance holds the last result.
 */
public final class TimeText {
    static final String CUT_ON_REQUEST = "To drop digits below a microsecond, give %s.";

    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final long MICROS_PER_MINUTE = 60 * MICROS_PER_SECOND;
    private static final long MICROS_PER_DAY = 24 * 60 * MICROS_PER_MINUTE;

    /** What a text turned out to be. */
    public enum Kind {
        OTHER,
        DATE,
        LOCAL_TIME,
        INSTANT,
        /** A time with digits below the microsecond, which no Delta type holds. */
        TOO_PRECISE
    }

    private final boolean cuts;
    private char[] text = new char[0];
    private int at;
    private int end;
    private long micros;
    private boolean tooPrecise;
    private int lastMonth;
    private long dayBeforeLastMonth;

    /** @param cuts whether the user has asked for a timestamp, and so for the loss of digits below a microsecond */
    public TimeText(boolean cuts) {
        this.cuts = cuts;
    }

    /** Microseconds since the epoch, where a time without an offset counts as UTC. */
    public long toMicros(char[] chars, int from, int length, boolean offsetAllowed) throws BadMessageException {
        Kind kind = parse(chars, from, length);
        if (kind == Kind.DATE || kind == Kind.LOCAL_TIME || (kind == Kind.INSTANT && offsetAllowed)) {
            return micros;
        }
        String other = new String(chars, from, length);
        if (Infinity.signOf(other) != 0) {
            return Infinity.micros(Infinity.signOf(other));
        }
        if (kind != Kind.TOO_PRECISE) {
            throw BadMessageException.quoting(
                    "%s %s.",
                    Quote.string(other),
                    kind == Kind.INSTANT
                            ? "has an offset, which a timestamp_ntz column cannot hold"
                            : "is not a timestamp like 2024-05-17T09:30:00.250Z");
        }
        throw BadMessageException.quoting(
                        "%s has digits below a microsecond, which a timestamp cannot hold.", Quote.string(other))
                .remedyByType(CUT_ON_REQUEST, offsetAllowed ? "timestamp" : "timestamp_ntz")
                .remedyByType("To keep them, give %s before the table has the field.", "string")
                .remedy(TypeConflictException.retype("string"));
    }

    public int toDays(char[] chars, int from, int length) throws BadMessageException {
        if (parse(chars, from, length) == Kind.DATE) {
            return (int) (micros / MICROS_PER_DAY);
        }
        String other = new String(chars, from, length);
        if (Infinity.signOf(other) == 0) {
            throw BadMessageException.quoting("%s is not a date like 2024-05-17.", Quote.string(other));
        }
        return (int) Math.floorDiv(Infinity.micros(Infinity.signOf(other)), MICROS_PER_DAY);
    }

    /** Scales a count of units since the epoch. */
    public static long toMicros(long count, long microsPerUnit) throws BadMessageException {
        try {
            return Math.multiplyExact(count, microsPerUnit);
        } catch (ArithmeticException e) {
            throw BadMessageException.quoting("%s is outside the range of a timestamp.", Quote.of(count));
        }
    }

    /** Scales a count since the epoch whose unit the user has named. Far from today, that is more likely wrong. */
    public static long epochMicros(long count, long nanosPerCount) throws BadMessageException {
        long micros = nanosPerCount == 1
                ? Math.floorDiv(count, 1000)
                : LongMath.saturatedMultiply(count, nanosPerCount / 1000);
        if (micros < Infinity.micros(-1) || micros > Infinity.micros(1)) {
            throw outsideTheYears(count);
        }
        return micros;
    }

    public static long epochMicros(BigDecimal count, long nanosPerCount) throws BadMessageException {
        BigDecimal micros = count.multiply(BigDecimal.valueOf(nanosPerCount, 3));
        // Rounding takes as long as the exponent is large.
        if (micros.abs().compareTo(BigDecimal.ONE) < 0) {
            return Math.min(0, micros.signum());
        }
        if (micros.compareTo(BigDecimal.valueOf(Infinity.micros(-1))) < 0
                || micros.compareTo(BigDecimal.valueOf(Infinity.micros(1))) > 0) {
            throw outsideTheYears(count);
        }
        return micros.setScale(0, RoundingMode.FLOOR).longValueExact();
    }

    private static BadMessageException outsideTheYears(Number count) {
        return BadMessageException.quoting("%s is no time in the years 1 to 9999.", Quote.of(count))
                .remedy("Check the unit that %s gives the field.", Option.TYPE);
    }

    /** As {@link #toMicros(long, long)}, for a count that may stand for an {@link Infinity}. */
    public static long toFiniteMicros(long count, long microsPerUnit) throws BadMessageException {
        int sign = Infinity.signOf(count, microsPerUnit);
        return sign == 0 ? toMicros(count, microsPerUnit) : Infinity.micros(sign);
    }

    public Kind parse(char[] chars, int from, int length) {
        text = chars;
        at = from;
        end = from + length;
        tooPrecise = false;
        if (!date()) {
            return Kind.OTHER;
        }
        if (at == end) {
            return Kind.DATE;
        }
        if (!(accept('T') || accept(' ') || accept('t')) || !time()) {
            return Kind.OTHER;
        }
        boolean local = at == end;
        if (!local && !(offset() && at == end)) {
            return Kind.OTHER;
        }
        return tooPrecise && !cuts ? Kind.TOO_PRECISE : local ? Kind.LOCAL_TIME : Kind.INSTANT;
    }

    private boolean date() {
        if (end - at < 10 || text[at + 4] != '-' || text[at + 7] != '-') {
            return false;
        }
        int century = pair(at, 99);
        int rest = pair(at + 2, 99);
        int month = pair(at + 5, 12);
        int day = pair(at + 8, 31);
        at += 10;
        if ((century | rest) < 0 || month <= 0 || day <= 0) {
            return false;
        }
        int year = century * 100 + rest;
        if (day > 28 && day > Month.of(month).length(Year.isLeap(year))) {
            return false;
        }
        if (year * 12 + month != lastMonth) {
            lastMonth = year * 12 + month;
            dayBeforeLastMonth = LocalDate.of(year, month, 1).toEpochDay() - 1;
        }
        micros = (dayBeforeLastMonth + day) * MICROS_PER_DAY;
        return true;
    }

    private boolean time() {
        int hour = digits(23);
        int minute = hour >= 0 && accept(':') ? digits(59) : -1;
        micros += (hour * 60L + minute) * MICROS_PER_MINUTE;
        if (minute < 0 || !accept(':')) {
            return minute >= 0;
        }
        int second = digits(59);
        micros += second * MICROS_PER_SECOND;
        return second >= 0 && (!(accept('.') || accept(',')) || fraction());
    }

    private boolean fraction() {
        int start = at;
        for (int unit = 100_000; at < end && text[at] >= '0' && text[at] <= '9'; unit /= 10) {
            int digit = text[at++] - '0';
            micros += (long) digit * unit;
            tooPrecise |= unit == 0 && digit != 0;
        }
        return at > start;
    }

    private boolean offset() {
        accept(' ');
        if (accept('U')) {
            return accept('T') && accept('C');
        }
        if (accept('Z') || accept('z')) {
            return true;
        }
        int sign = accept('+') ? 1 : accept('-') ? -1 : 0;
        int hours = digits(18);
        int minutes = accept(':') || at < end ? digits(59) : 0;
        micros -= sign * (hours * 60L + minutes) * MICROS_PER_MINUTE;
        return sign != 0 && hours >= 0 && minutes >= 0;
    }

    private boolean accept(char expected) {
        boolean found = at < end && text[at] == expected;
        if (found) {
            at++;
        }
        return found;
    }

    /** Returns -1, and stays where it is, unless the next two characters are a number up to {@code most}. */
    private int digits(int most) {
        int number = end - at < 2 ? -1 : pair(at, most);
        at += number < 0 ? 0 : 2;
        return number;
    }

    private int pair(int index, int most) {
        int tens = text[index] - '0';
        int ones = text[index + 1] - '0';
        int number = tens * 10 + ones;
        return (tens | ones | (9 - ones) | (most - number)) < 0 ? -1 : number;
    }
}
