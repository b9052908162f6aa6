package io.alluvium.internal.columnar.parquet;

import static java.time.ZoneOffset.UTC;

import io.alluvium.internal.columnar.vector.Values;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Map;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/**
 * The calendar that a Parquet or Avro file counts in. Delta's is Gregorian for all time. The legacy one of Spark and
 * Hive is that of {@code java.util}: Julian before October 1582, and without the zones' offsets from before 1900.
 *
 * @param legacy whether dates and timestamps count in the legacy calendar
 * @param legacyInt96 the same for Parquet's {@code INT96} timestamps
 * @param zone the writer's, in which an old timestamp keeps its time of day
 */
public record FileCalendar(boolean legacy, boolean legacyInt96, TimeZone zone) {
    private static final String SPARK_VERSION = "org.apache.spark.version";
    private static final String HIVE_GREGORIAN = "writer.date.proleptic";

    /** Spark takes a file for Gregorian only if it names a Spark from 3.1 on. Otherwise it refuses or guesses. */
    static final Map<String, String> OWN_METADATA = Map.of(SPARK_VERSION, "3.1.0", HIVE_GREGORIAN, "true");

    static final FileCalendar GREGORIAN = of(Map.of());

    private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
    private static final long FIRST_AGREED_MICROS = Values.micros(Instant.parse("1900-01-01T00:00:00Z"));
    private static final long MILLIS_PER_DAY = 86_400_000;

    /** Reads what the writer says in a footer's or a header's metadata. Silence means Gregorian. */
    public static FileCalendar of(Map<String, String> metadata) {
        String spark = metadata.get(SPARK_VERSION);
        boolean hive = "false".equals(metadata.get(HIVE_GREGORIAN));
        return new FileCalendar(
                hive || isBefore(spark, "3.0") || metadata.containsKey("org.apache.spark.legacyDateTime"),
                hive || isBefore(spark, "3.1") || metadata.containsKey("org.apache.spark.legacyINT96"),
                TimeZone.getTimeZone(metadata.getOrDefault("org.apache.spark.timeZone", "UTC")));
    }

    /** The Gregorian day that has a legacy day's year, month and day. */
    public static long gregorianDays(long days) {
        if (days >= FIRST_GREGORIAN_DAY) {
            return days;
        }
        GregorianCalendar julian = new GregorianCalendar(TimeZone.getTimeZone(UTC));
        julian.setTimeInMillis(days * MILLIS_PER_DAY);
        // Counted from the first of the month, as a Julian 29 February may have no twin.
        return LocalDate.of(julian.get(Calendar.YEAR), julian.get(Calendar.MONTH) + 1, 1)
                        .with(ChronoField.ERA, julian.get(Calendar.ERA))
                        .toEpochDay()
                + julian.get(Calendar.DAY_OF_MONTH)
                - 1;
    }

    /** The instant that has a legacy one's date and time in the writer's zone. */
    public long gregorianMicros(long micros) {
        if (micros >= FIRST_AGREED_MICROS) {
            return micros;
        }
        ZoneOffset offset = ZoneOffset.ofTotalSeconds(zone.getOffset(Math.floorDiv(micros, 1000)) / 1000);
        LocalDateTime stored = LocalDateTime.ofInstant(Values.instant(micros), offset);
        LocalDateTime meant = stored.with(
                LocalDate.ofEpochDay(gregorianDays(stored.toLocalDate().toEpochDay())));
        return Values.micros(
                ZonedDateTime.ofLocal(meant, zone.toZoneId(), offset).toInstant());
    }

    private static boolean isBefore(@Nullable String version, String other) {
        return version != null && version.compareTo(other) < 0;
    }
}
