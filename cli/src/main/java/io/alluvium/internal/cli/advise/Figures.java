package io.alluvium.internal.cli.advise;

import io.alluvium.internal.table.settings.Setting;
import io.alluvium.internal.table.settings.Settings;
import java.util.List;
import java.util.Locale;

/** Rounded figures, as evidence gives them. */
final class Figures {
    private static final List<String> SIZES = List.of("bytes", "KB", "MB", "GB", "TB", "PB", "EB");

    private Figures() {}

    static String percent(double share) {
        return Math.round(100 * share) + "%";
    }

    static String size(long bytes) {
        int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10;
        return String.format(
                Locale.ROOT,
                unit == 0 ? "%.0f %s" : "%.1f %s",
                Math.scalb((double) bytes, -10 * unit),
                SIZES.get(unit));
    }

    static String setting(Settings settings, Setting<?> setting) {
        return setting.key() + "=" + settings.text(setting);
    }
}
