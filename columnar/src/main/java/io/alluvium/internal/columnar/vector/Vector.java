package io.alluvium.internal.columnar.vector;

import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.StructType;
import java.util.BitSet;

/**
 * The values of one column, for one thread. A null keeps its slot, filled with zero or nothing, so a row has the same
 * position in a vector and in its siblings. Memory is kept when rows are dropped, so a reused vector stops allocating.
 */
public abstract sealed class Vector permits IntVector, LongVector, BytesVector, StructVector, ListVector {
    static final int FIRST_CAPACITY = 8;

    private final DataType type;
    final BitSet nulls = new BitSet();
    int size;

    Vector(DataType type) {
        this.type = type;
    }

    public static Vector of(DataType type) {
        return switch (type.layout()) {
            case INTS -> new IntVector(type);
            case LONGS -> new LongVector(type);
            case BYTES -> new BytesVector(type);
            case FIELDS -> new StructVector((StructType) type);
            case LISTS ->
                new ListVector(type, of(type instanceof MapType map ? map.entry() : ((ArrayType) type).element()));
        };
    }

    public final DataType type() {
        return type;
    }

    public final int size() {
        return size;
    }

    public final boolean isNull(int row) {
        return nulls.get(row);
    }

    /** The rows that are null, for reading only. */
    public final BitSet nulls() {
        return nulls;
    }

    public final void appendNull() {
        nulls.set(size);
        appendPlaceholder();
    }

    /** Makes null a row that is filled as a null is: with zero, with nothing, or with fields that are all null. */
    public final void markNull(int row) {
        nulls.set(row);
    }

    public final void appendNulls(int count) {
        nulls.set(size, size + count);
        for (int row = 0; row < count; row++) {
            appendPlaceholder();
        }
    }

    /** Appends rows {@code from} (inclusive) to {@code to} (exclusive) of a vector of the same type. */
    public final void appendRange(Vector source, int from, int to) {
        for (int row = source.nulls.nextSetBit(from); row >= 0 && row < to; row = source.nulls.nextSetBit(row + 1)) {
            nulls.set(size + row - from);
        }
        copyRange(source, from, to);
        size += to - from;
    }

    /** Appends the rows of a vector of the same type that {@code rows[from]} to {@code rows[to - 1]} name. */
    public final void appendSelected(Vector source, int[] rows, int from, int to) {
        if (!source.nulls.isEmpty()) {
            for (int index = from; index < to; index++) {
                if (source.nulls.get(rows[index])) {
                    nulls.set(size + index - from);
                }
            }
        }
        copySelected(source, rows, from, to);
        size += to - from;
    }

    /** A new vector of the rows {@code from} (inclusive) to {@code to} (exclusive). */
    public Vector copy(int from, int to) {
        Vector copy = of(type);
        copy.appendRange(this, from, to);
        return copy;
    }

    /** A new vector of these rows. */
    public Vector select(int[] rows) {
        Vector selected = of(type);
        selected.appendSelected(this, rows, 0, rows.length);
        return selected;
    }

    /** Keeps the first {@code rows} rows, and drops the parts of a row that was begun after them. */
    public void truncate(int rows) {
        if (nulls.length() > rows) {
            nulls.clear(rows, nulls.length());
        }
        size = rows;
    }

    public final void clear() {
        truncate(0);
    }

    /** Makes room for so many rows in all, going by the size of those that it has. */
    public abstract void expect(int rows);

    /** The heap that this vector holds, used or not. */
    public abstract long retainedBytes();

    /** The bytes that the values of these rows take, which is close to their plain encoding. */
    public abstract long usedBytes(int from, int to);

    abstract void appendPlaceholder();

    abstract void copyRange(Vector source, int from, int to);

    abstract void copySelected(Vector source, int[] rows, int from, int to);

    /** How many bytes or elements so many rows will have, with some to spare. */
    final int extrapolate(int soFar, int rows) {
        return (int) Math.min(1 << 30, 1.05 * soFar * rows / Math.max(1, size));
    }

    /** Powers of two, so that a full rowgroup fits exactly. */
    static int capacityFor(int rows) {
        return Math.max(FIRST_CAPACITY, Math.multiplyExact(Integer.highestOneBit(rows - 1), 2));
    }
}
