package io.alluvium.internal.table.settings;

import com.google.common.collect.Lists;
import io.alluvium.internal.deltalog.features.CheckConstraints;
import io.alluvium.internal.deltalog.features.Features;
import io.alluvium.internal.errors.Command;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.UsageException;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Turns the {@code K=V} pairs that users type into table properties. An empty value restores the default. */
public final class SettingChanges {
    private SettingChanges() {}

    /** @throws UsageException for an unknown key or a value out of range */
    public static Map<String, String> apply(Map<String, String> properties, Map<String, String> typed) {
        Map<String, String> result = new TreeMap<>(properties);
        typed.forEach((key, value) -> change(result, key.strip(), value.strip()));
        return result;
    }

    /** Refuses what {@link #apply} would, before there is a table. */
    public static void check(Map<String, String> typed) {
        typed.forEach((key, value) -> change(new TreeMap<>(), key.strip(), value.strip()));
    }

    private static void change(Map<String, String> properties, String key, String value) {
        for (Setting<?> setting : Settings.all()) {
            boolean byKey = key.equalsIgnoreCase(setting.key());
            if (byKey || key.equalsIgnoreCase(setting.property())) {
                put(properties, setting.property(), value.isEmpty() ? "" : setting.toStored(value, !byKey));
                return;
            }
        }
        String lowerCase = key.toLowerCase(Locale.ROOT);
        if (lowerCase.startsWith(CheckConstraints.PREFIX) && key.length() > CheckConstraints.PREFIX.length()) {
            properties.keySet().removeIf(key::equalsIgnoreCase);
            put(properties, lowerCase, value);
        } else if (key.startsWith(Features.REQUEST_PREFIX)) {
            if (!value.equalsIgnoreCase("supported")) {
                throw new UsageException("The setting " + key + " must be supported, not '" + value + "'.");
            }
            properties.put(key, value);
        } else if (value.isEmpty() && key.startsWith("delta.") && properties.containsKey(key)) {
            properties.remove(key);
        } else if (key.equalsIgnoreCase(TransactionRetention.PROPERTY)) {
            put(properties, TransactionRetention.PROPERTY, value.isEmpty() ? "" : TransactionRetention.toStored(value));
        } else {
            String hint = Spelling.hint(key, Lists.transform(Settings.all(), Setting::key));
            throw new UsageException(Problem.of("Unknown setting '%s'.%s", key, hint)
                    .remedy("'%s' lists the settings.", Command.of("config", "TABLE")));
        }
    }

    private static void put(Map<String, String> properties, String property, String value) {
        if (value.isEmpty()) {
            properties.remove(property);
        } else {
            properties.put(property, value);
        }
    }
}
