package io.alluvium.internal.schemas;

import io.alluvium.internal.errors.UsageException;
import java.util.Arrays;
import java.util.Locale;

/** How the value of a message is encoded. Each prints as users type it. */
public enum MessageFormat {
    AVRO,
    JSON,
    CONNECT_JSON,
    DEBEZIUM_JSON,
    DEBEZIUM_AVRO;

    public static MessageFormat parse(String name) {
        return Arrays.stream(values())
                .filter(format ->
                        format.toString().equalsIgnoreCase(name.strip().replace('_', '-')))
                .findFirst()
                .orElseThrow(() -> new UsageException(
                        "There is no format '" + name + "'. Choose one of " + Arrays.toString(values()) + "."));
    }

    /** Whether messages are changes to rows, which need a table with a primary key. */
    public boolean holdsChanges() {
        return this == DEBEZIUM_JSON || this == DEBEZIUM_AVRO;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
