package io.alluvium.internal.columnar.sort;

import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/** Compares and hashes the values of one vector. Null comes first, NaN last, and the two zeros are equal. */
public final class SortColumn {
    private static final long MULTIPLIER = 0x9FB21C651E98DF25L;
    private static final long NAN = Double.doubleToLongBits(Double.NaN);

    private final Vector vector;
    private final boolean hasNulls;
    private final boolean floatingPoint;

    SortColumn(Vector vector) {
        this.vector = vector;
        hasNulls = !vector.nulls().isEmpty();
        floatingPoint = vector.type().isFloating();
    }

    /** A number that sorts as the values do, but may be equal for different ones. */
    long prefix(int row) {
        return prefix(row, 0);
    }

    /** The same among values whose first so many bytes give the same prefixes. */
    long prefix(int row, int skipped) {
        if (hasNulls && vector.isNull(row)) {
            return Long.MIN_VALUE;
        }
        if (vector instanceof BytesVector bytes) {
            int end = bytes.offsets()[row + 1];
            int start = Math.min(end, bytes.offsets()[row] + skipped);
            long word = Long.reverseBytes(LittleEndian.getPrefix(bytes.data(), start, end - start));
            return skipped == 0 && vector.type() instanceof DecimalType ? word : word ^ Long.MIN_VALUE;
        }
        return number(vector, row, floatingPoint);
    }

    /** The same for a vector of numbers, and only equal for equal ones. */
    public static long number(Vector vector, int row, boolean floatingPoint) {
        long bits = vector instanceof IntVector ints ? ints.get(row) : ((LongVector) vector).get(row);
        if (!floatingPoint) {
            return bits;
        }
        // As in SQL, the two zeros are one value, and so are all NaNs.
        double value = vector instanceof IntVector ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
        long canonical = Double.doubleToLongBits(value + 0.0);
        return canonical < 0 ? canonical ^ Long.MAX_VALUE : canonical;
    }

    int compare(int left, int right) {
        if (hasNulls && (vector.isNull(left) || vector.isNull(right))) {
            return Boolean.compare(vector.isNull(right), vector.isNull(left));
        }
        int order = Long.compare(prefix(left), prefix(right));
        if (order == 0 && vector instanceof BytesVector bytes) {
            int[] offsets = bytes.offsets();
            return Arrays.compareUnsigned(
                    bytes.data(), offsets[left], offsets[left + 1], bytes.data(), offsets[right], offsets[right + 1]);
        }
        return order;
    }

    /** Whether the values ascend in an order that Parquet defines, which it does not for NaN. */
    boolean ascends() {
        for (int row = 1; row < vector.size(); row++) {
            if (compare(row - 1, row) > 0) {
                return false;
            }
        }
        return !hasNaN();
    }

    boolean hasNaN() {
        return floatingPoint && IntStream.range(0, vector.size()).anyMatch(row -> prefix(row) == NAN);
    }

    /** Mixes the values of {@code count} rows into the first so many hashes. */
    void hash(int from, int count, long[] hashes) {
        if (vector instanceof IntVector ints) {
            for (int index = 0; index < count; index++) {
                hashes[index] = mix(hashes[index] ^ ints.get(from + index));
            }
        } else if (vector instanceof LongVector longs) {
            for (int index = 0; index < count; index++) {
                hashes[index] = mix(hashes[index] ^ longs.get(from + index));
            }
        } else {
            hashBytes((BytesVector) vector, from, count, hashes);
        }
        BitSet nulls = vector.nulls().get(from, from + count);
        for (int index = nulls.nextSetBit(0); index >= 0; index = nulls.nextSetBit(index + 1)) {
            hashes[index] = mix(~hashes[index]);
        }
    }

    private static void hashBytes(BytesVector vector, int from, int count, long[] hashes) {
        byte[] data = vector.data();
        int[] offsets = vector.offsets();
        for (int index = 0; index < count; index++) {
            int next = offsets[from + index];
            int end = offsets[from + index + 1];
            long hash = mix(hashes[index] + end - next);
            for (; end - next > Long.BYTES; next += Long.BYTES) {
                hash = mix(hash ^ LittleEndian.getLong(data, next));
            }
            hashes[index] = mix(hash ^ LittleEndian.getPrefix(data, next, end - next));
        }
    }

    private static long mix(long word) {
        return (word * MULTIPLIER) ^ Math.multiplyHigh(word, MULTIPLIER);
    }
}
