package io.alluvium.internal.expressions;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import java.util.Arrays;

/** Spark's order of values: strings by their UTF-8 bytes, both zeros equal, and NaN equal to itself and above all. */
final class Order {
    private Order() {}

    /** Compares a row of one operand with a row of another. */
    interface Rows {
        int compare(int row, int otherRow);
    }

    static Rows ofRows(DataType type, Operand one, Operand other) {
        if (type.isFloating()) {
            return (row, at) -> compareReals(one.real(row), other.real(at));
        }
        if (type.layout() != DataType.Layout.BYTES) {
            return (row, at) -> Long.compare(one.number(row), other.number(at));
        }
        Rows unsigned = (row, at) -> Arrays.compareUnsigned(
                one.bytes(), one.start(row), one.end(row), other.bytes(), other.start(at), other.end(at));
        if (!(type instanceof DecimalType)) {
            return unsigned;
        }
        return (row, at) -> {
            int signs = Byte.compare(one.bytes()[one.start(row)], other.bytes()[other.start(at)]);
            return signs != 0 ? signs : unsigned.compare(row, at);
        };
    }

    /** Compares two values of one type. A string may also be given as its bytes. */
    @SuppressWarnings("unchecked") // Every other class of value is comparable to itself.
    static int compare(Object one, Object other) {
        if (one instanceof String || one instanceof byte[]) {
            return Arrays.compareUnsigned(bytes(one), bytes(other));
        }
        if (one instanceof Double || one instanceof Float) {
            return compareReals(((Number) one).doubleValue(), ((Number) other).doubleValue());
        }
        return ((Comparable<Object>) one).compareTo(other);
    }

    static byte[] bytes(Object value) {
        return value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
    }

    private static int compareReals(double one, double other) {
        return one == other ? 0 : Double.compare(one, other);
    }
}
