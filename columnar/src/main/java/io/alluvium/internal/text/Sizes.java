package io.alluvium.internal.text;

import io.alluvium.internal.errors.UsageException;

/** Sizes as users write them, such as {@code 128MB}. A kilobyte is 1,024 bytes, as in Flink and Spark. */
public final class Sizes {
    private static final Units UNITS = new Units("a size, such as 512KB, 128MB or 4GB")
            .with(1, "B", "", "byte", "bytes")
            .with(1L << 10, "KB", "k", "kib")
            .with(1L << 20, "MB", "m", "mib")
            .with(1L << 30, "GB", "g", "gib")
            .with(1L << 40, "TB", "t", "tib");

    private Sizes() {}

    /** @throws UsageException if the text is no size */
    public static long parse(String text) {
        return UNITS.parse(text);
    }

    /** Spells a size exactly, so that {@link #parse} reads it back. */
    public static String format(long bytes) {
        return UNITS.format(bytes);
    }
}
