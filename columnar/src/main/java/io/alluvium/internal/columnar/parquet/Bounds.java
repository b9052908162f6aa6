package io.alluvium.internal.columnar.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.parquet.format.Type;

/** The least and the greatest of some values, plainly encoded, as statistics hold them. */
record Bounds(byte[] min, byte[] max) {
    static final int MAX_LENGTH = 64;

    static Bounds ofNumbers(long min, long max, int width) {
        return new Bounds(encode(min, width), encode(max, width));
    }

    /** Shortens long values. A maximum stays long only if it starts with nothing but the highest character. */
    static Bounds ofBytes(byte[] min, byte[] max, DataType type) {
        boolean text = type == PrimitiveType.STRING;
        byte[] above = max.length <= MAX_LENGTH ? max : text ? textAbove(max) : bytesAbove(max);
        return new Bounds(min.length <= MAX_LENGTH ? min : prefix(min, MAX_LENGTH, text), above);
    }

    static Comparator<byte[]> order(Type stored, DataType type) {
        if (type == PrimitiveType.STRING || type == PrimitiveType.BINARY) {
            return Arrays::compareUnsigned;
        }
        return switch (stored) {
            case FLOAT -> Comparator.comparingDouble(bytes -> Float.intBitsToFloat((int) number(bytes)));
            case DOUBLE -> Comparator.comparingDouble(bytes -> Double.longBitsToDouble(number(bytes)));
            case BOOLEAN, INT32, INT64 -> Comparator.comparingLong(Bounds::number);
            default -> Comparator.comparing(BigInteger::new);
        };
    }

    static long number(byte[] bytes) {
        long bits = LittleEndian.getPrefix(bytes, 0, bytes.length);
        return bytes.length == Integer.BYTES ? (int) bits : bits;
    }

    Bounds union(Bounds other, Comparator<byte[]> order) {
        return new Bounds(
                order.compare(min, other.min) <= 0 ? min : other.min,
                order.compare(max, other.max) >= 0 ? max : other.max);
    }

    private static byte[] encode(long number, int width) {
        byte[] bytes = new byte[Long.BYTES];
        LittleEndian.putLong(bytes, 0, number);
        return Arrays.copyOf(bytes, width);
    }

    private static byte[] prefix(byte[] value, int maxLength, boolean text) {
        int length = maxLength;
        while (text && length > 0 && (value[length] & 0xC0) == 0x80) {
            length--;
        }
        return Arrays.copyOf(value, length);
    }

    private static byte[] bytesAbove(byte[] value) {
        for (int last = MAX_LENGTH - 1; last >= 0; last--) {
            if (value[last] != (byte) 0xFF) {
                byte[] above = Arrays.copyOf(value, last + 1);
                above[last]++;
                return above;
            }
        }
        return value;
    }

    private static byte[] textAbove(byte[] value) {
        // The raised character may take a byte more than the one that it replaces.
        int[] characters = new String(prefix(value, MAX_LENGTH - 1, true), UTF_8)
                .codePoints()
                .toArray();
        for (int last = characters.length - 1; last >= 0; last--) {
            if (characters[last] < Character.MAX_CODE_POINT) {
                int next = characters[last] + 1;
                characters[last] = next == Character.MIN_SURROGATE ? Character.MAX_SURROGATE + 1 : next;
                byte[] above = new String(characters, 0, last + 1).getBytes(UTF_8);
                // Malformed UTF-8 does not survive decoding, so the result is checked.
                if (above.length <= MAX_LENGTH && Arrays.compareUnsigned(above, value) > 0) {
                    return above;
                }
            }
        }
        return value;
    }
}
