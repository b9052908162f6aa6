package io.alluvium.internal.columnar.encoding;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Whole words at any position of a byte array, each read or written by one instruction. */
public final class LittleEndian {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);

    private LittleEndian() {}

    public static int getInt(byte[] bytes, int position) {
        return (int) INTS.get(bytes, position);
    }

    public static long getLong(byte[] bytes, int position) {
        return (long) LONGS.get(bytes, position);
    }

    /** Reads the first {@code length} bytes of a word, at most eight, which may be the last of the array. */
    public static long getPrefix(byte[] bytes, int position, int length) {
        if (position <= bytes.length - Long.BYTES) {
            // Two shifts, since one by 64 would shift nothing.
            int halfBits = Math.min(length, Long.BYTES) * 4;
            return getLong(bytes, position) & ~(-1L << halfBits << halfBits);
        }
        long word = 0;
        for (int index = 0; index < length; index++) {
            word |= (bytes[position + index] & 0xFFL) << (index * Byte.SIZE);
        }
        return word;
    }

    public static void putInt(byte[] bytes, int position, int value) {
        INTS.set(bytes, position, value);
    }

    public static void putLong(byte[] bytes, int position, long value) {
        LONGS.set(bytes, position, value);
    }
}
