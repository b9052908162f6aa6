package io.alluvium.internal.deltalog;

import java.util.Locale;

/** By what a table finds its columns in its files. */
public enum MappingMode {
    /** Their names. */
    NONE,
    /** Their physical names. */
    NAME,
    /** Their field ids. */
    ID;

    public static final String PROPERTY = "delta.columnMapping.mode";

    public static MappingMode parse(String text) {
        return valueOf(text.toUpperCase(Locale.ROOT));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
