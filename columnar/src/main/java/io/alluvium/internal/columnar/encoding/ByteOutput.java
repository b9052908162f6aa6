package io.alluvium.internal.columnar.encoding;

import java.util.Arrays;

/** The bytes of a page while it is encoded. It grows as needed and is reused from page to page. */
public final class ByteOutput {
    private byte[] bytes = new byte[1024];
    private int size;

    /** The backing array, valid until a write. */
    public byte[] bytes() {
        return bytes;
    }

    public int size() {
        return size;
    }

    public void clear() {
        size = 0;
    }

    public void writeByte(int value) {
        int start = advance(1);
        bytes[start] = (byte) value;
    }

    public void writeInt(int value) {
        int start = advance(Integer.BYTES);
        LittleEndian.putInt(bytes, start, value);
    }

    public void write(byte[] source, int from, int length) {
        int start = advance(length);
        System.arraycopy(source, from, bytes, start, length);
    }

    /** Writes the low {@code width} bytes of a value. */
    public void writeFixed(long value, int width) {
        int start = advance(width);
        LittleEndian.putLong(bytes, start, value);
    }

    /** Writes the low {@code width} bytes of each value, which is the plain encoding of numbers. */
    public void writeFixed(long[] values, int from, int to, int width) {
        int position = advance((to - from) * width);
        byte[] target = bytes;
        for (int index = from; index < to; index++, position += width) {
            LittleEndian.putLong(target, position, values[index]);
        }
    }

    void writeVarint(long value) {
        for (; (value & ~0x7FL) != 0; value >>>= 7) {
            writeByte((int) value | 0x80);
        }
        writeByte((int) value);
    }

    void writeZigzag(long value) {
        writeVarint((value << 1) ^ (value >> 63));
    }

    /** Packs the low {@code bitWidth} bits of each value, whose other bits are zero, and pads the last byte. */
    public void writePacked(long[] values, int from, int to, int bitWidth) {
        int position = advance((int) (((long) (to - from) * bitWidth + 7) / Byte.SIZE));
        byte[] target = bytes;
        long word = 0;
        int used = 0;
        for (int index = from; index < to; index++) {
            long value = values[index];
            word |= value << used;
            used += bitWidth;
            if (used >= Long.SIZE) {
                LittleEndian.putLong(target, position, word);
                position += Long.BYTES;
                used -= Long.SIZE;
                word = value >>> 1 >>> (bitWidth - used - 1);
            }
        }
        LittleEndian.putLong(target, position, word);
    }

    /** Claims {@code length} bytes and returns where they start. A spare word follows, so writes may overshoot. */
    public int advance(int length) {
        int start = size;
        int needed = Math.addExact(start + Long.BYTES, length);
        if (needed > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(needed, bytes.length + bytes.length / 2));
        }
        size += length;
        return start;
    }
}
