package io.alluvium.internal.columnar.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.vector.Values;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class FileCalendarTest {
    private static final String VERSION = "org.apache.spark.version";

    @Test
    void theWritersVersionAndMarksTellTheCalendar() {
        assertThat(said(Map.of())).containsExactly(false, false);
        assertThat(said(Map.of(VERSION, "2.4.8"))).containsExactly(true, true);
        assertThat(said(Map.of(VERSION, "3.0.3"))).containsExactly(false, true);
        assertThat(said(Map.of(VERSION, "4.1.1", "org.apache.spark.legacyDateTime", "")))
                .containsExactly(true, false);
        assertThat(said(Map.of("writer.date.proleptic", "false"))).containsExactly(true, true);
        assertThat(said(FileCalendar.OWN_METADATA)).containsExactly(false, false);
    }

    @Test
    void aDayKeepsItsNameAndAJulianLeapDayBecomesTheFirstOfMarch() {
        assertThat(LocalDate.ofEpochDay(FileCalendar.gregorianDays(-719_164))).hasToString("0001-01-01");
        assertThat(LocalDate.ofEpochDay(FileCalendar.gregorianDays(-719_165))).hasToString("0000-12-31");
        assertThat(LocalDate.ofEpochDay(FileCalendar.gregorianDays(-141_428))).hasToString("1582-10-04");
        assertThat(LocalDate.ofEpochDay(FileCalendar.gregorianDays(-141_427))).hasToString("1582-10-15");
        assertThat(LocalDate.ofEpochDay(FileCalendar.gregorianDays(-171_596))).hasToString("1500-03-01");
    }

    @Property(seed = "1", tries = 500)
    void anOldTimeKeepsItsDateAndTimeInTheWritersZone(@ForAll long seed) {
        Random random = new Random(seed);
        String zone = List.of("UTC", "America/Los_Angeles", "Asia/Kolkata").get(random.nextInt(3));
        LocalDateTime time = LocalDateTime.of(
                random.nextInt(1, 1900),
                random.nextInt(1, 13),
                random.nextInt(15, 29),
                random.nextInt(24),
                30,
                0,
                7000);
        GregorianCalendar legacy = new GregorianCalendar(TimeZone.getTimeZone(zone));
        legacy.clear();
        legacy.set(time.getYear(), time.getMonthValue() - 1, time.getDayOfMonth(), time.getHour(), 30);

        long micros = FileCalendar.of(Map.of("org.apache.spark.timeZone", zone))
                .gregorianMicros(legacy.getTimeInMillis() * 1000 + 7);

        assertThat(LocalDateTime.ofInstant(Values.instant(micros), ZoneId.of(zone)))
                .isEqualTo(time);
    }

    private static List<Boolean> said(Map<String, String> metadata) {
        FileCalendar calendar = FileCalendar.of(metadata);
        return List.of(calendar.legacy(), calendar.legacyInt96());
    }
}
