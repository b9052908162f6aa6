package io.alluvium.internal.schemas.rows;

import com.google.common.base.Utf8;
import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.vector.BytesVector;

/** Validates text. ASCII, which most of it is, passes eight bytes at a time. */
public final class Utf8Check {
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Utf8Check() {}

    public static boolean isValid(byte[] bytes, int from, int length) {
        return isAscii(bytes, from, from + length) || Utf8.isWellFormed(bytes, from, length);
    }

    /** Whether each value from this row on is text: all are together, and none begins inside a character. */
    public static boolean areValid(BytesVector values, int first) {
        byte[] bytes = values.data();
        int[] offsets = values.offsets();
        int end = offsets[values.size()];
        if (isAscii(bytes, offsets[first], end)) {
            return true;
        }
        for (int row = first + 1; offsets[row] < end; row++) {
            if ((bytes[offsets[row]] & 0xc0) == 0x80) {
                return false;
            }
        }
        return Utf8.isWellFormed(bytes, offsets[first], end - offsets[first]);
    }

    private static boolean isAscii(byte[] bytes, int from, int end) {
        int at = from;
        long seen = 0;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            seen |= LittleEndian.getLong(bytes, at);
        }
        return ((seen | LittleEndian.getPrefix(bytes, at, end - at)) & HIGH_BITS) == 0;
    }
}
