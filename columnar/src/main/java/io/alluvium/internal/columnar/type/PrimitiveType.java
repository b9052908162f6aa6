package io.alluvium.internal.columnar.type;

import java.util.Locale;

/** The types without parameters. Each prints as its name in a Delta schema. */
public enum PrimitiveType implements DataType {
    BOOLEAN(Layout.INTS),
    BYTE(Layout.INTS),
    SHORT(Layout.INTS),
    INTEGER(Layout.INTS),
    LONG(Layout.LONGS),
    FLOAT(Layout.INTS),
    DOUBLE(Layout.LONGS),
    STRING(Layout.BYTES),
    BINARY(Layout.BYTES),
    /** Days since 1970-01-01. */
    DATE(Layout.INTS),
    /** Microseconds since the epoch. */
    TIMESTAMP(Layout.LONGS),
    /** Microseconds since 1970-01-01T00:00 on a clock without a zone. */
    TIMESTAMP_NTZ(Layout.LONGS);

    private final Kind kind = Kind.valueOf(name());
    private final Layout layout;

    PrimitiveType(Layout layout) {
        this.layout = layout;
    }

    @Override
    public Kind kind() {
        return kind;
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
