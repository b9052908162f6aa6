package io.alluvium.internal.columnar.type;

import java.util.Locale;

/** The types without parameters. Each prints as its name in a Delta schema. */
public enum PrimitiveType implements DataType {
    BOOLEAN,
    BYTE,
    SHORT,
    INTEGER,
    LONG,
    FLOAT,
    DOUBLE,
    STRING,
    BINARY,
    /** Days since 1970-01-01. */
    DATE,
    /** Microseconds since the epoch. */
    TIMESTAMP,
    /** Microseconds since 1970-01-01T00:00 on a clock without a zone. */
    TIMESTAMP_NTZ;

    private final Kind kind = Kind.valueOf(name());

    @Override
    public Kind kind() {
        return kind;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
