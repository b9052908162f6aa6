package io.alluvium.internal.schemas.rows;

import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Quote;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.stream.LongStream;

/** Appends numbers to a decimal vector of any width, exactly or not at all. */
public final class DecimalColumn {
    private static final long[] POWERS_OF_TEN = LongStream.iterate(1, power -> power * 10)
            .limit(DecimalType.MAX_LONG_PRECISION + 1)
            .toArray();

    private final Vector vector;
    private final DecimalType type;
    private final long bound;
    private final long wideBoundHigh;
    private final ByteBuffer wide = ByteBuffer.allocate(DecimalType.WIDE_BYTES);
    private long[] scratch = new long[0];

    public DecimalColumn(Vector vector) {
        this.vector = vector;
        type = (DecimalType) vector.type();
        bound = POWERS_OF_TEN[Math.min(type.precision(), DecimalType.MAX_LONG_PRECISION)];
        wideBoundHigh =
                BigInteger.TEN.pow(type.precision()).shiftRight(Long.SIZE).longValue();
    }

    /** Appends an unscaled value in big-endian two's complement. No bytes are zero. */
    public void append(byte[] bytes, int from, int length, int scale) throws BadMessageException {
        if (length > 0 && length <= Long.BYTES && from <= bytes.length - Long.BYTES) {
            append(Long.reverseBytes(LittleEndian.getLong(bytes, from)) >> (Long.SIZE - Byte.SIZE * length), scale);
        } else {
            appendWide(bytes, from, length, scale);
        }
    }

    /** Appends so many of those. A whole word can be read at each of their starts. */
    public void append(byte[] bytes, int[] starts, int[] lengths, int count, int scale) throws BadMessageException {
        long[] values = scratch.length < count ? new long[count] : scratch;
        scratch = values;
        long room = 0;
        long most = bound - 1;
        for (int index = 0; index < count; index++) {
            int length = lengths[index];
            long word = Long.reverseBytes(LittleEndian.getLong(bytes, starts[index]));
            long value = (word >> (Long.SIZE - Byte.SIZE * length)) & (-length >> (Integer.SIZE - 1));
            values[index] = value;
            room |= (Long.BYTES - length) | (most - value) | (most + value);
        }
        boolean fit = room >= 0 && scale == type.scale();
        if (fit && vector instanceof LongVector longs) {
            longs.append(values, 0, count);
        } else if (fit && vector instanceof IntVector ints) {
            ints.append(values, 0, count);
        } else {
            for (int index = 0; index < count; index++) {
                append(bytes, starts[index], lengths[index], scale);
            }
        }
    }

    public void append(long unscaled, int scale) throws BadMessageException {
        if (scale != type.scale() || unscaled >= bound || unscaled <= -bound) {
            appendRescaled(unscaled, scale);
        } else if (vector instanceof LongVector longs) {
            longs.append(unscaled);
        } else if (vector instanceof IntVector ints) {
            ints.append((int) unscaled);
        } else {
            appendWords(unscaled >> (Long.SIZE - 1), unscaled);
        }
    }

    public void append(BigDecimal number) throws BadMessageException {
        BigDecimal least = number.stripTrailingZeros();
        if (least.signum() != 0
                && (least.scale() > type.scale()
                        || (long) least.precision() - least.scale() > type.precision() - type.scale())) {
            throw BadMessageException.quoting("%s does not fit %s exactly.", Quote.of(number), type);
        }
        Values.appendUnscaled(vector, least.setScale(type.scale()).unscaledValue());
    }

    /** Reads big-endian two's complement, and refuses a length at which arithmetic gets slow. */
    public static BigDecimal toNumber(byte[] bytes, int from, int length, int scale) throws BadMessageException {
        if (length > 4096) {
            throw new BadMessageException("A decimal of " + length + " bytes is too large.");
        }
        return new BigDecimal(length == 0 ? BigInteger.ZERO : new BigInteger(bytes, from, length), scale);
    }

    /** The number as text, with an exponent only where that saves very many zeros. */
    public static String toText(BigDecimal number) {
        return Math.abs((long) number.scale()) > 1000 ? number.toString() : number.toPlainString();
    }

    /** The text of a fixed scale. One that no column could have only stands for "any", so its zeros are left out. */
    public static String toText(byte[] bytes, int from, int length, int scale) throws BadMessageException {
        BigDecimal number = toNumber(bytes, from, length, scale);
        return toText(scale > DecimalType.MAX_PRECISION ? number.stripTrailingZeros() : number);
    }

    private void appendRescaled(long unscaled, int scale) throws BadMessageException {
        long shift = (long) type.scale() - scale;
        if (shift > 0 && shift < POWERS_OF_TEN.length) {
            long most = bound / POWERS_OF_TEN[(int) shift];
            if (unscaled < most && unscaled > -most) {
                append(unscaled * POWERS_OF_TEN[(int) shift], type.scale());
                return;
            }
        }
        append(BigDecimal.valueOf(unscaled, scale));
    }

    private void appendWide(byte[] bytes, int from, int length, int scale) throws BadMessageException {
        if (length > 0 && length <= DecimalType.WIDE_BYTES) {
            long high = bytes[from] >> (Byte.SIZE - 1);
            long low = high;
            for (int at = from; at < from + length; at++) {
                high = high << Byte.SIZE | low >>> (Long.SIZE - Byte.SIZE);
                low = low << Byte.SIZE | (bytes[at] & 0xff);
            }
            if (high == low >> (Long.SIZE - 1)) {
                append(low, scale);
                return;
            }
            // The high word alone settles all but the values next to the bound.
            if (scale == type.scale() && high < wideBoundHigh && high > -wideBoundHigh) {
                appendWords(high, low);
                return;
            }
        }
        append(toNumber(bytes, from, length, scale));
    }

    private void appendWords(long high, long low) {
        ((BytesVector) vector)
                .append(wide.putLong(0, high).putLong(Long.BYTES, low).array());
    }
}
