package io.alluvium.internal.columnar.vector;

import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.type.DataType;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;

/** Strings as UTF-8, binary values, and decimals of over 18 digits as 16 big-endian bytes, end to end in one array. */
public final class BytesVector extends Vector {
    /** The most bytes that are read for a shorter value. */
    public static final int ROOM = 64;

    private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;
    private static final int SHORT_VALUE = 2 * Long.BYTES;

    private int[] offsets = new int[FIRST_CAPACITY + 1];
    private byte[] data = new byte[0];

    BytesVector(DataType type) {
        super(type);
    }

    /** Row {@code r} spans {@code offsets[r]} to {@code offsets[r + 1]} of {@link #data}. Valid until an append. */
    public int[] offsets() {
        return offsets;
    }

    public byte[] data() {
        return data;
    }

    public byte[] get(int row) {
        return Arrays.copyOfRange(data, offsets[row], offsets[row + 1]);
    }

    public void append(byte[] value) {
        append(value, 0, value.length);
    }

    public void append(byte[] source, int from, int length) {
        int start = offsets[size];
        if (size + 1 >= offsets.length || length > data.length - start) {
            reserve(1, length);
        }
        boolean isShort =
                length <= SHORT_VALUE && from <= source.length - SHORT_VALUE && start <= data.length - SHORT_VALUE;
        copy(source, from, data, start, length, isShort ? SHORT_VALUE : 0);
        offsets[++size] = start + length;
    }

    /** Appends so many parts of one array, which do not overlap. Each is followed there by {@link #ROOM} bytes. */
    public void append(byte[] source, int[] starts, int[] lengths, int count) {
        int total = 0;
        int lengthBits = 0;
        for (int index = 0; index < count; index++) {
            total += lengths[index];
            lengthBits |= lengths[index];
        }
        reserve(count, total);
        int width = commonWidth(lengthBits, total, ROOM);
        byte[] target = data;
        int[] ends = offsets;
        int first = size + 1;
        int end = ends[size];
        for (int index = 0; index < count; index++) {
            copy(source, starts[index], target, end, lengths[index], width);
            end += lengths[index];
            ends[first + index] = end;
        }
        size += count;
    }

    /**
     * Takes the place of its rows.
     *
     * @param ends where each value ends, counted from the position of {@code bytes}, which moves past the last
     */
    public void load(IntBuffer ends, ByteBuffer bytes) {
        clear();
        int count = ends.remaining();
        int length = count == 0 ? 0 : ends.get(ends.limit() - 1);
        reserve(count, length);
        ends.get(offsets, 1, count);
        bytes.get(data, 0, length);
        size = count;
    }

    @Override
    public void expect(int rows) {
        offsets = rows >= offsets.length ? Arrays.copyOf(offsets, rows + 1) : offsets;
        int bytes = extrapolate(offsets[size], rows);
        data = bytes > data.length ? Arrays.copyOf(data, bytes) : data;
    }

    @Override
    public long retainedBytes() {
        return (long) Integer.BYTES * offsets.length + data.length + nulls.size() / Byte.SIZE;
    }

    @Override
    public long usedBytes(int from, int to) {
        return (long) Integer.BYTES * (to - from) + offsets[to] - offsets[from];
    }

    @Override
    void appendPlaceholder() {
        reserve(1, 0);
        offsets[size + 1] = offsets[size];
        size++;
    }

    @Override
    void copyRange(Vector source, int from, int to) {
        BytesVector other = (BytesVector) source;
        int length = other.offsets[to] - other.offsets[from];
        reserve(to - from, length);
        System.arraycopy(other.data, other.offsets[from], data, offsets[size], length);
        int shift = offsets[size] - other.offsets[from];
        for (int row = 1; row <= to - from; row++) {
            offsets[size + row] = other.offsets[from + row] + shift;
        }
    }

    @Override
    void copySelected(Vector source, int[] rows, int from, int to) {
        BytesVector other = (BytesVector) source;
        int[] starts = other.offsets;
        long total = 0;
        int lengthBits = 0;
        for (int index = from; index < to; index++) {
            int length = starts[rows[index] + 1] - starts[rows[index]];
            total += length;
            lengthBits |= length;
        }
        reserve(to - from, Math.toIntExact(total));
        byte[] bytes = other.data;
        int width = commonWidth(lengthBits, (int) total, bytes.length - starts[other.size]);
        byte[] target = data;
        int[] ends = offsets;
        int shift = size + 1 - from;
        int end = ends[size];
        for (int index = from; index < to; index++) {
            int start = starts[rows[index]];
            int length = starts[rows[index] + 1] - start;
            copy(bytes, start, target, end, length, width);
            end += length;
            ends[index + shift] = end;
        }
    }

    /**
     * How much to copy for each of the next values, or zero for just its own bytes. Copying the same for all spares the
     * processor a guess at each length, and the next value overwrites the excess.
     *
     * @param lengthBits the bits that any of their lengths has
     */
    private int commonWidth(int lengthBits, int total, int sourceRoom) {
        int width = (Math.max(1, lengthBits) + Long.BYTES - 1) & -Long.BYTES;
        return lengthBits <= ROOM && width <= Math.min(sourceRoom, data.length - offsets[size] - total) ? width : 0;
    }

    private static void copy(byte[] source, int from, byte[] target, int start, int length, int width) {
        if (width == 0 || width > SHORT_VALUE) {
            System.arraycopy(source, from, target, start, Math.max(length, width));
            return;
        }
        // Whole words cost less than a call.
        LittleEndian.putLong(target, start, LittleEndian.getLong(source, from));
        if (width > Long.BYTES) {
            LittleEndian.putLong(target, start + Long.BYTES, LittleEndian.getLong(source, from + Long.BYTES));
        }
    }

    private void reserve(int rows, int bytes) {
        if (size + rows >= offsets.length) {
            offsets = Arrays.copyOf(offsets, capacityFor(size + rows) + 1);
        }
        if (bytes > data.length - offsets[size]) {
            int needed = Math.addExact(offsets[size], bytes);
            data = Arrays.copyOf(data, Math.max(needed, (int) Math.min(MAX_ARRAY, data.length * 3L / 2 + 64)));
        }
    }
}
