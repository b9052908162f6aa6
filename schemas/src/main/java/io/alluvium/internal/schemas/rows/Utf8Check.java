package io.alluvium.internal.schemas.rows;

import com.google.common.base.Utf8;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Validates text. ASCII, which most of it is, passes eight bytes at a time. */
public final class Utf8Check {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Utf8Check() {}

    public static boolean isValid(byte[] bytes, int from, int length) {
        int end = from + length;
        int at = from;
        long seen = 0;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            seen |= (long) WORD.get(bytes, at);
        }
        if (at + Long.BYTES <= bytes.length) {
            seen |= (long) WORD.get(bytes, at) & ((1L << (Byte.SIZE * (end - at))) - 1);
        } else {
            for (; at < end; at++) {
                seen |= bytes[at];
            }
        }
        return (seen & HIGH_BITS) == 0 || Utf8.isWellFormed(bytes, from, length);
    }
}
