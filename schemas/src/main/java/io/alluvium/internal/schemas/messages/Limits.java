package io.alluvium.internal.schemas.messages;

/** What one message or schema may hold. They bound the time and memory that any input can cost. */
public final class Limits {
    /** Of a message, also once it is decompressed, and of a record in a file. */
    public static final int MESSAGE_BYTES = 64 << 20;

    /** Of records, arrays and maps inside one another. */
    public static final int DEPTH = 50;

    /** The same, inside a value that is stored as JSON text. */
    public static final int TEXT_DEPTH = 500;

    /** Counting each field of a struct as one. */
    public static final int COLUMNS = 2_000;

    public static final int NAME_LENGTH = 255;

    /** A byte can stand for a struct of many nulls, so the values that a message expands to are bounded too. */
    public static final int FREE_VALUES = 2_000_000;

    public static final int VALUES_PER_BYTE = 16;

    private Limits() {}
}
