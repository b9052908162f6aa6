package io.alluvium.internal.schemas.rows;

/**
 * What a value stands for. What Delta has no exact type for (times of day, nanoseconds, durations) is {@link #PLAIN},
 * and has a {@link Scalar#unit}.
 */
public enum Meaning {
    PLAIN,
    DATE,
    TIMESTAMP_MILLIS,
    TIMESTAMP_MICROS,
    LOCAL_TIMESTAMP_MILLIS,
    LOCAL_TIMESTAMP_MICROS,
    TIMESTAMP_TEXT,
    DECIMAL,
    /** Bytes that hold an unscaled value and its scale. */
    BIG_DECIMAL,
    /** A record of a scale and an unscaled value. */
    VARIABLE_SCALE_DECIMAL,
    UUID_BYTES;

    /** The unit of a number that stands for a timestamp, or zero for any other value. */
    public long microsPerUnit() {
        return switch (this) {
            case TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MILLIS -> 1000;
            case TIMESTAMP_MICROS, LOCAL_TIMESTAMP_MICROS -> 1;
            default -> 0;
        };
    }
}
