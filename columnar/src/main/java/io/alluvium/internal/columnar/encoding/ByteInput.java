package io.alluvium.internal.columnar.encoding;

import static com.google.common.base.Preconditions.checkState;

/** A stretch of a page while it is decoded. Reading past its end throws {@code IllegalStateException}. */
public final class ByteInput {
    /** The bytes that the array must have after the stretch, since values are cut out of whole words. */
    public static final int PADDING = 2 * Long.BYTES;

    private final byte[] bytes;
    private final int end;
    private int position;

    public ByteInput(byte[] bytes, int from, int to) {
        this.bytes = bytes;
        position = from;
        end = to;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int remaining() {
        return end - position;
    }

    /** Passes over so many bytes, and returns where they start. */
    public int skip(long length) {
        checkState(length >= 0 && length <= remaining(), "a page ends before its values do");
        int start = position;
        position += (int) length;
        return start;
    }

    /** Passes over so many bytes, and returns them. */
    public ByteInput slice(long length) {
        int start = skip(length);
        return new ByteInput(bytes, start, position);
    }

    public int readByte() {
        return Byte.toUnsignedInt(bytes[skip(1)]);
    }

    public int readInt() {
        return LittleEndian.getInt(bytes, skip(Integer.BYTES));
    }

    /** Reads plainly encoded numbers of four or eight bytes. */
    public void readFixed(long[] values, int from, int to, int width) {
        int start = skip((long) (to - from) * width);
        int unusedBits = Long.SIZE - width * Byte.SIZE;
        for (int index = from; index < to; index++, start += width) {
            values[index] = LittleEndian.getLong(bytes, start) << unusedBits >> unusedBits;
        }
    }

    /** Reads bit-packed values, from the one at {@code first} on, without moving. */
    public void unpack(int first, int bitWidth, long[] values, int from, int to) {
        long bit = (long) first * bitWidth;
        checkState(bit + (long) (to - from) * bitWidth <= 8L * remaining(), "a page ends before its values do");
        long mask = bitWidth == Long.SIZE ? -1 : (1L << bitWidth) - 1;
        for (int index = from; index < to; index++, bit += bitWidth) {
            int start = position + (int) (bit >>> 3);
            int shift = (int) bit & 7;
            long word = LittleEndian.getLong(bytes, start) >>> shift;
            if (bitWidth > Long.SIZE - Byte.SIZE) {
                word |= (long) bytes[start + Long.BYTES] << 1 << (Long.SIZE - 1 - shift);
            }
            values[index] = word & mask;
        }
    }

    long readVarint() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            int next = readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
    }

    long readZigzag() {
        long value = readVarint();
        return (value >>> 1) ^ -(value & 1);
    }
}
