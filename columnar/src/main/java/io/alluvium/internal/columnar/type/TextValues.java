package io.alluvium.internal.columnar.type;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.temporal.ChronoField.EPOCH_DAY;
import static java.time.temporal.ChronoField.NANO_OF_DAY;
import static java.time.temporal.ChronoField.OFFSET_SECONDS;

import java.math.BigDecimal;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The numbers and times that strings spell. As text, 9 follows 11, and 09:30:00Z follows 09:30:00.5Z. */
public final class TextValues {
    /** Arithmetic on more digits than this gets slow. */
    private static final int LONGEST = 12_000;

    // An exponent needs its sign or a point before it, or hexadecimal counters such as 0001E5 would pass for numbers.
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d++(\\.\\d++([eE][-+]?\\d{1,9})?|[eE][-+]\\d{1,9})?");
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendOptional(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern("['T'][ ]")
            .appendOptional(DateTimeFormatter.ISO_LOCAL_TIME)
            .parseLenient()
            .appendPattern("[ ]['UTC']")
            .optionalStart()
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private TextValues() {}

    /** Orders two strings in UTF-8: by value if both are numbers or both are times, and else by their bytes. */
    public static int compare(byte[] left, int leftFrom, int leftTo, byte[] right, int rightFrom, int rightTo) {
        int asText = Arrays.compareUnsigned(left, leftFrom, leftTo, right, rightFrom, rightTo);
        if (asText == 0) {
            return 0;
        }
        String first = text(left, leftFrom, leftTo);
        BigDecimal number = number(first);
        BigDecimal value = number == null ? seconds(first) : number;
        if (value == null) {
            return asText;
        }
        String second = text(right, rightFrom, rightTo);
        BigDecimal other = number == null ? seconds(second) : number(second);
        return other == null ? asText : value.compareTo(other);
    }

    /** Bytes that are equal exactly when the values of a {@linkplain Unit#isText text unit} are. They do not sort. */
    public static byte[] canonical(Unit unit, byte[] bytes, int from, int to) {
        String text = text(bytes, from, to);
        BigDecimal value = unit.equals(Unit.DECIMAL_TEXT) ? number(text) : seconds(text);
        // No UTF-8 has the byte 0xff, so text that spells no value cannot equal one that does.
        return value == null
                ? Arrays.copyOfRange(bytes, from, to)
                : ("\u00ff" + value.stripTrailingZeros()).getBytes(ISO_8859_1);
    }

    public static @Nullable BigDecimal number(String text) {
        return text.length() <= LONGEST && NUMBER.matcher(text).matches() ? new BigDecimal(text) : null;
    }

    /** The fields of a date, a time of day or both, and perhaps an offset. Null if the text is none of these. */
    public static @Nullable TemporalAccessor time(String text) {
        // Most other text is turned away here, without the cost of an exception.
        ParsePosition position = new ParsePosition(0);
        try {
            if (TIME.parseUnresolved(text, position) == null || position.getIndex() < text.length()) {
                return null;
            }
            TemporalAccessor time = TIME.parse(text);
            return time.isSupported(NANO_OF_DAY) || hasDate(time) ? time : null;
        } catch (DateTimeException e) {
            return null;
        }
    }

    public static boolean hasDate(TemporalAccessor time) {
        return time.isSupported(EPOCH_DAY);
    }

    /** Since the epoch, or since midnight for a time of day. Without an offset, a time is in UTC. */
    public static BigDecimal seconds(TemporalAccessor time) {
        long days = hasDate(time) ? LocalDate.from(time).toEpochDay() : 0;
        long offset = time.isSupported(OFFSET_SECONDS) ? time.getLong(OFFSET_SECONDS) : 0;
        long nanos = time.isSupported(NANO_OF_DAY) ? time.getLong(NANO_OF_DAY) : 0;
        return BigDecimal.valueOf(days * 86_400 - offset).add(BigDecimal.valueOf(nanos, 9));
    }

    private static @Nullable BigDecimal seconds(String text) {
        TemporalAccessor time = time(text);
        return time == null ? null : seconds(time);
    }

    private static String text(byte[] bytes, int from, int to) {
        return new String(bytes, from, Math.min(to - from, LONGEST + 1), ISO_8859_1);
    }
}
