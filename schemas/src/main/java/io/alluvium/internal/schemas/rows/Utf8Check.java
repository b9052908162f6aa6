package io.alluvium.internal.schemas.rows;

import com.google.common.base.Utf8;
import io.alluvium.internal.columnar.encoding.LittleEndian;

/** Validates text. ASCII, which most of it is, passes eight bytes at a time. */
public final class Utf8Check {
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Utf8Check() {}

    public static boolean isValid(byte[] bytes, int from, int length) {
        int end = from + length;
        int at = from;
        long seen = 0;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            seen |= LittleEndian.getLong(bytes, at);
        }
        seen |= LittleEndian.getPrefix(bytes, at, end - at);
        return (seen & HIGH_BITS) == 0 || Utf8.isWellFormed(bytes, from, length);
    }
}
