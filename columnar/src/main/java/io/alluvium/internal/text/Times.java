package io.alluvium.internal.text;

import io.alluvium.internal.errors.UsageException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;

/** Reads a moment as people type it on a command line. Without a zone it is UTC, as all times that we print are. */
public final class Times {
    private static final DateTimeFormatter TYPED = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendPattern("['T'][ ]")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[ ][XXX][XX][X]['UTC']")
            .optionalEnd()
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Times() {}

    /** @param expected what the option takes, for the error, such as "start takes earliest, latest or" */
    public static Instant parse(String text, String expected) {
        try {
            TemporalAccessor parsed = TYPED.parse(text.strip());
            ZoneId zone = Objects.requireNonNullElse(parsed.query(TemporalQueries.zone()), ZoneOffset.UTC);
            return LocalDateTime.from(parsed).atZone(zone).toInstant();
        } catch (DateTimeParseException e) {
            throw new UsageException(
                    expected + " a time such as 2026-03-01 or 2026-03-01T09:30:00Z, not '" + text + "'.", e);
        }
    }
}
