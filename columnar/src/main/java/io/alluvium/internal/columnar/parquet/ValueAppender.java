package io.alluvium.internal.columnar.parquet;

import com.google.common.primitives.UnsignedLong;
import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Appends a leaf's stored values to a vector, converting those that another engine lays out differently. */
final class ValueAppender {
    private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    private final SchemaNode leaf;
    private final Vector vector;
    private final @Nullable LongUnaryOperator conversion;
    private final boolean int96;
    private final boolean decimal;
    private final boolean halfFloat;
    private final byte[] wide = new byte[DecimalType.WIDE_BYTES];

    ValueAppender(SchemaNode leaf, Vector vector) {
        this.leaf = leaf;
        this.vector = vector;
        halfFloat = LeafTypes.isHalfFloat(leaf.element()) && vector instanceof IntVector;
        conversion = LeafTypes.conversion(leaf);
        int96 = leaf.element().getType() == Type.INT96;
        decimal = vector.type() instanceof DecimalType;
    }

    /** May change {@code numbers}. */
    void appendNumbers(long[] numbers, int from, int to) {
        for (int index = from; conversion != null && index < to; index++) {
            numbers[index] = conversion.applyAsLong(numbers[index]);
        }
        if (vector instanceof LongVector longs) {
            longs.append(numbers, from, to);
        } else if (vector instanceof IntVector ints) {
            ints.append(numbers, from, to);
        } else {
            for (int index = from; index < to; index++) {
                Values.appendUnscaled(
                        vector, UnsignedLong.fromLongBits(numbers[index]).bigIntegerValue());
            }
        }
    }

    void appendBytes(byte[] data, int start, int length) {
        if (decimal) {
            appendDecimal(data, start, length);
        } else if (int96) {
            long days = LittleEndian.getInt(data, start + Long.BYTES) - JULIAN_DAY_OF_EPOCH;
            long nanos = LittleEndian.getLong(data, start);
            if (nanos % 1000 != 0) {
                throw LeafTypes.tooFine(
                        leaf, Values.instant(days * MICROS_PER_DAY).plusNanos(nanos));
            }
            long micros = days * MICROS_PER_DAY + nanos / 1000;
            ((LongVector) vector).append(conversion == null ? micros : conversion.applyAsLong(micros));
        } else if (halfFloat) {
            ((IntVector) vector).append(Float.floatToRawIntBits(widen(data[start + 1] << 8 | (data[start] & 0xFF))));
        } else {
            ((BytesVector) vector).append(data, start, length);
        }
    }

    /** IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction. */
    private static float widen(int half) {
        int exponent = half >> 10 & 0x1F;
        int fraction = half & 0x3FF;
        float size = exponent == 0x1F
                ? (fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN)
                : Math.scalb((float) (exponent == 0 ? fraction : fraction | 0x400), Math.max(exponent, 1) - 25);
        return half < 0 ? -size : size;
    }

    private void appendDecimal(byte[] data, int start, int length) {
        byte sign = (byte) (length > 0 ? data[start] >> 7 : 0);
        if (vector instanceof BytesVector bytes) {
            int kept = Math.min(length, wide.length);
            Arrays.fill(wide, sign);
            System.arraycopy(data, start + length - kept, wide, wide.length - kept, kept);
            bytes.append(wide);
            return;
        }
        long unscaled = sign;
        for (int index = start; index < start + length; index++) {
            unscaled = unscaled << Byte.SIZE | (data[index] & 0xFF);
        }
        if (vector instanceof IntVector ints) {
            ints.append(Math.toIntExact(unscaled));
        } else {
            ((LongVector) vector).append(unscaled);
        }
    }
}
