package io.alluvium.internal.table.keys;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;
import static io.alluvium.internal.columnar.type.PrimitiveType.DATE;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.FLOAT;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;

import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.sort.SortColumn;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.Infinity;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.TextValues;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * Turns each row of some primitive columns into bytes that are equal exactly when the values are. The bytes of a
 * single column also sort as its values do, with null first. Stored runs hold them, hashed or whole, so they must not change.
 */
public final class KeyEncoder {
    private final BytesVector keys = (BytesVector) Vector.of(BINARY);
    private ByteBuffer key = ByteBuffer.allocate(64);
    private boolean zerosAreOne = true;

    /** For partitions, whose one value stands for that of every row: -0.0 is not 0.0. Its bytes do not sort. */
    public static KeyEncoder exact() {
        KeyEncoder encoder = new KeyEncoder();
        encoder.zerosAreOne = false;
        return encoder;
    }

    /** The result is valid until the next call. */
    public BytesVector encode(List<? extends Vector> columns, int rows) {
        if (columns.size() == 1 && isWhole(columns.get(0))) {
            return encodeWhole(columns.get(0), rows);
        }
        keys.clear();
        Vector[] vectors = columns.toArray(Vector[]::new);
        for (int row = 0; row < rows; row++) {
            key.clear();
            for (int column = 0; column < vectors.length; column++) {
                put(vectors[column], row, column == vectors.length - 1);
            }
            keys.append(key.array(), 0, key.position());
        }
        return keys;
    }

    /** Encodes the columns of a primary key, in which all spellings of a number, a time or infinity are one value. */
    public BytesVector encode(StructType key, StructVector rows) {
        List<Vector> columns = key.fields().stream()
                .map(field -> byValue(field, rows.child(field.name())))
                .toList();
        return encode(columns, rows.size());
    }

    /** Orders two encoded sequence values. Strings compare by value where both spell a number, or both a time. */
    public static int compareSequences(DataType type, BytesVector left, int leftRow, BytesVector right, int rightRow) {
        if ((type != STRING && !hasInfinity(type)) || isNull(left, leftRow) || isNull(right, rightRow)) {
            return compare(left, leftRow, right, rightRow);
        }
        if (type != STRING) {
            return Long.compare(
                    Infinity.resolve(type, number(left, leftRow)), Infinity.resolve(type, number(right, rightRow)));
        }
        return TextValues.compare(
                left.data(),
                left.offsets()[leftRow] + 1,
                left.offsets()[leftRow + 1],
                right.data(),
                right.offsets()[rightRow] + 1,
                right.offsets()[rightRow + 1]);
    }

    /** Orders two encoded keys. */
    public static int compare(BytesVector left, int leftRow, BytesVector right, int rightRow) {
        int order = Long.compareUnsigned(sortPrefix(left, leftRow), sortPrefix(right, rightRow));
        return order != 0
                ? order
                : Arrays.compareUnsigned(
                        left.data(),
                        left.offsets()[leftRow],
                        left.offsets()[leftRow + 1],
                        right.data(),
                        right.offsets()[rightRow],
                        right.offsets()[rightRow + 1]);
    }

    /** Whether the encoded key of a single column is null. */
    public static boolean isNull(BytesVector keys, int row) {
        return keys.data()[keys.offsets()[row]] == 0;
    }

    /** The value of the encoded key of a single column of whole numbers. */
    public static long number(BytesVector keys, int row) {
        return Long.reverseBytes(LittleEndian.getLong(keys.data(), keys.offsets()[row] + 1)) ^ Long.MIN_VALUE;
    }

    private static boolean isWhole(Vector column) {
        return !(column instanceof BytesVector)
                && !column.type().isFloating()
                && column.nulls().isEmpty();
    }

    /** The commonest key, for which all that {@link #put} asks is known. */
    private BytesVector encodeWhole(Vector column, int rows) {
        byte[] bytes = new byte[Math.multiplyExact(rows, 1 + Long.BYTES)];
        int[] ends = new int[rows];
        for (int row = 0, start = 0; row < rows; start = ends[row++]) {
            bytes[start] = 1;
            LittleEndian.putLong(
                    bytes, start + 1, Long.reverseBytes(SortColumn.number(column, row, false) ^ Long.MIN_VALUE));
            ends[row] = start + 1 + Long.BYTES;
        }
        keys.load(IntBuffer.wrap(ends), ByteBuffer.wrap(bytes));
        return keys;
    }

    private static long sortPrefix(BytesVector keys, int row) {
        int start = keys.offsets()[row];
        return Long.reverseBytes(
                LittleEndian.getPrefix(keys.data(), start, Math.min(Long.BYTES, keys.offsets()[row + 1] - start)));
    }

    private static Vector byValue(Field field, Vector column) {
        if (hasInfinity(field.type())) {
            return withOneInfinity(column);
        }
        if (!field.unit().isText() || !(column instanceof BytesVector text)) {
            return column;
        }
        BytesVector values = (BytesVector) Vector.of(BINARY);
        for (int row = 0; row < text.size(); row++) {
            if (text.isNull(row)) {
                values.appendNull();
            } else {
                values.append(
                        TextValues.canonical(field.unit(), text.data(), text.offsets()[row], text.offsets()[row + 1]));
            }
        }
        return values;
    }

    private static boolean hasInfinity(DataType type) {
        return type == DATE || type == TIMESTAMP;
    }

    private static Vector withOneInfinity(Vector times) {
        Vector copy = times.copy(0, times.size());
        for (int row = 0; row < copy.size(); row++) {
            if (copy instanceof IntVector days) {
                days.values()[row] = Infinity.resolve(days.get(row));
            } else if (copy instanceof LongVector micros) {
                micros.values()[row] = Infinity.resolve(TIMESTAMP, micros.get(row));
            }
        }
        return copy;
    }

    private void put(Vector vector, int row, boolean last) {
        reserve(1 + Long.BYTES);
        if (vector.isNull(row)) {
            key.put((byte) 0);
        } else if (vector instanceof BytesVector bytes) {
            int length = bytes.offsets()[row + 1] - bytes.offsets()[row];
            key.put((byte) 1);
            if (!last) {
                key.putInt(length);
            }
            reserve(length);
            int start = key.position();
            key.put(bytes.data(), bytes.offsets()[row], length);
            if (vector.type() instanceof DecimalType) {
                key.put(start, (byte) (key.get(start) ^ Byte.MIN_VALUE));
            }
        } else {
            boolean floatingPoint = zerosAreOne && (vector.type() == FLOAT || vector.type() == DOUBLE);
            key.put((byte) 1).putLong(SortColumn.number(vector, row, floatingPoint) ^ Long.MIN_VALUE);
        }
    }

    private void reserve(int bytes) {
        if (key.remaining() < bytes) {
            key = ByteBuffer.allocate(2 * key.position() + bytes).put(key.flip());
        }
    }
}
