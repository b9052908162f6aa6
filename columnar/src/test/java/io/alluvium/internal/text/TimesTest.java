package io.alluvium.internal.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.errors.UsageException;
import java.time.Instant;
import java.time.ZoneOffset;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-03-01",
                " 2026-03-01 00:00 ",
                "2026-03-01t00:00:00z",
                "2026-03-01T00:00:00.000Z",
                "2026-03-01 00:00:00 UTC",
                "2026-03-01T02:00+02",
                "2026-03-01T05:30:00+0530",
                "2026-02-28 19:00:00 -05:00"
            })
    void everySpellingGivesTheSameInstant(String text) {
        assertThat(Times.parse(text, "--until takes")).isEqualTo("2026-03-01T00:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"01/03/2026", "2026-02-30", "1772323200", "2026-03-01 25:00", "2026-03-01T00:00 CET", ""})
    void whatIsAmbiguousOrImpossibleIsRefused(String text) {
        assertThatThrownBy(() -> Times.parse(text, "--until takes"))
                .isInstanceOf(UsageException.class)
                .hasMessageContainingAll("--until takes a time such as", "'" + text + "'");
    }

    @Property(seed = "7", tries = 300)
    void anyInstantInAnyZoneComesBack(
            @ForAll @LongRange(max = 4_000_000_000_000L) long millis,
            @ForAll @IntRange(min = -48, max = 56) int quarterHours) {
        Instant instant = Instant.ofEpochMilli(millis);
        String text =
                instant.atOffset(ZoneOffset.ofTotalSeconds(900 * quarterHours)).toString();

        assertThat(Times.parse(text, "")).isEqualTo(instant);
    }
}
