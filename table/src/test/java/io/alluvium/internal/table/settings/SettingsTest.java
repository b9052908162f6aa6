package io.alluvium.internal.table.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.text.Durations;
import io.alluvium.internal.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "vacuum.retention | 36h | delta.deletedFileRetentionDuration | interval 36 hours",
                "delta.logRetentionDuration | INTERVAL 2 weeks | delta.logRetentionDuration | interval 14 days",
                "file.target-size | 1.5 gb | delta.targetFileSize | 1610612736",
                "Compression-Delay | 1h 30min | alluvium.compression-delay | 90min",
                "rowgroup.max-rows | 500,000 | alluvium.rowgroup.max-rows | 500000",
                "delta.enablechangedatafeed | TRUE | delta.enableChangeDataFeed | true",
                "delta.constraints.Positive | id > 0 | delta.constraints.positive | id > 0"
            })
    void aSettingIsStoredInItsPropertysSpelling(String key, String typed, String property, String stored) {
        assertThat(Settings.parse(Map.of(key, typed)).properties()).containsOnly(entry(property, stored));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "compresion-delay | 1s | Did you mean compression-delay?",
                "max-rows | 5 | Did you mean rowgroup.max-rows?",
                "delta.enableDeletionVector | true | Did you mean delta.enableDeletionVectors?",
                "rowgroup.max-rows | 1048577 | a whole number from 1 to 1048576, not '1048577'",
                "compression-delay | 8d | a duration from 0s to 7d",
                "compression-delay | 5 | a duration from 0s to 7d",
                "compression | zstd | columnstore or archive or none",
                "delta.setTransactionRetentionDuration | soon | must be a duration"
            })
    void aWrongSettingIsRefusedWithTheWayOut(String key, String typed, String message) {
        assertThatThrownBy(() -> Settings.parse(Map.of(key, typed)))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anEmptyValueRestoresTheDefault() {
        Map<String, String> set =
                Settings.parse(Map.of("vacuum.retention", "1d")).properties();

        assertThat(SettingChanges.apply(set, Map.of("vacuum.retention", ""))).isEmpty();
    }

    @Property(seed = "1", tries = 200)
    void durationsAndSizesReadBackAsTheyArePrinted(
            @ForAll @LongRange(max = 100_000) long count, @ForAll @LongRange(min = 1, max = 4096) long unit) {
        Duration duration = Duration.ofMillis(count * unit * 250);

        assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration);
        assertThat(Durations.parseInterval(Durations.formatInterval(duration))).isEqualTo(duration);
        assertThat(Sizes.parse(Sizes.format(count * unit))).isEqualTo(count * unit);
    }

    /** Run with {@code -Ddocs.update} to write the table into the page. */
    @Test
    void theReferencePageIsCurrent() throws IOException {
        StringBuilder table =
                new StringBuilder("| Setting | Default | Values | Meaning |\n| --- | --- | --- | --- |\n");
        for (Setting<?> setting : Settings.all()) {
            boolean aliased = !setting.property().endsWith(setting.key());
            table.append("| `%s` | %s | %s | %s%s |\n"
                    .formatted(
                            setting.key(),
                            setting.defaultText().isEmpty() ? "empty" : "`" + setting.defaultText() + "`",
                            setting.range(),
                            setting.help(),
                            aliased ? " Stored as `" + setting.property() + "`." : ""));
        }
        Path page = Path.of("../docs/settings.md");
        String current = Files.readString(page)
                .replaceFirst("\\| Setting \\|.*\n(\\|.*\n)*", Matcher.quoteReplacement(table.toString()));
        if (System.getProperty("docs.update") != null) {
            Files.writeString(page, current);
        }

        assertThat(page).content().contains(table).isEqualTo(current);
    }
}
