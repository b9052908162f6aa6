package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.schemas.messages.BadMessageException;
import java.util.Arrays;

/**
 * Several data of one schema, copied end to end, with a position in each. A step reads the next value of them all, in a
 * loop whose turns do not wait for each other. Its errors are never shown.
 */
final class AvroInputs {
    /** Longer data gain nothing from being read together. */
    private static final int MOST_BYTES = 1 << 20;

    /** Zeros before the data, and as much room behind, so that whole words can be read anywhere. */
    private static final int MARGIN = BytesVector.ROOM;

    private final AvroInput one = new AvroInput();
    private byte[] data = new byte[0];
    private int count;
    private int[] positions = new int[0];
    private int[] ends = new int[0];
    private int[] starts = new int[0];
    private int[] lengths = new int[0];
    private long[] numbers = new long[0];
    private int[] setAside = new int[0];
    private int[] absent = new int[0];

    /** Drops the data, and makes room for so many. */
    void clear(int room) {
        count = 0;
        if (positions.length < room) {
            positions = new int[room];
            ends = new int[room];
            starts = new int[room];
            lengths = new int[room];
            numbers = new long[room];
            setAside = new int[room];
            absent = new int[room];
        }
    }

    /** Returns false if that would be too much. */
    boolean add(byte[] bytes, int from, int length) {
        int start = count == 0 ? MARGIN : ends[count - 1];
        if (length > data.length - MARGIN - start) {
            if (length > MOST_BYTES - start) {
                return false;
            }
            data = Arrays.copyOf(data, (start + length + MARGIN) * 3 / 2);
            one.reset(data, 0, 0);
        }
        System.arraycopy(bytes, from, data, start, length);
        positions[count] = start;
        ends[count++] = start + length;
        return true;
    }

    int count() {
        return count;
    }

    boolean areAtEnd() {
        return Arrays.equals(positions, 0, count, ends, 0, count);
    }

    /** Reads the next value of one datum. */
    void read(int index, ValueReader reader) throws BadMessageException {
        reader.read(one.within(positions[index], ends[index]));
        positions[index] = one.position();
    }

    /** The array is valid until the next step, as all are that this gives. */
    long[] readLongs() throws BadMessageException {
        byte[] bytes = data;
        int[] at = positions;
        int[] limits = ends;
        long[] values = numbers;
        int left = 0;
        for (int index = 0, all = count; index < all; index++) {
            int next = at[index];
            long word = LittleEndian.getLong(bytes, next);
            long lastBytes = AvroInput.lastBytes(word);
            if (lastBytes == 0) {
                values[index] = one.within(next, limits[index]).readLong();
                next = one.position();
            } else {
                values[index] = AvroInput.unpack(word, lastBytes);
                next += (Long.numberOfTrailingZeros(lastBytes) + 1) >>> 3;
            }
            at[index] = next;
            left |= limits[index] - next;
        }
        require(left >= 0);
        return values;
    }

    /** Reads little-endian numbers of up to eight bytes, without a sign. */
    long[] readFixed(int width) throws BadMessageException {
        long mask = -1L >>> (Long.SIZE - Byte.SIZE * width);
        int left = 0;
        for (int index = 0; index < count; index++) {
            numbers[index] = LittleEndian.getLong(data, positions[index]) & mask;
            positions[index] += width;
            left |= ends[index] - positions[index];
        }
        require(left >= 0);
        return numbers;
    }

    /** Passes strings or bytes, which then lie at {@link #starts} of {@link #data}, and returns their lengths. */
    int[] readSpans() throws BadMessageException {
        byte[] bytes = data;
        int[] at = positions;
        int[] limits = ends;
        int[] firsts = starts;
        int[] sizes = lengths;
        int left = 0;
        for (int index = 0, all = count; index < all; index++) {
            int start = at[index] + 1;
            int length = bytes[start - 1] >> 1;
            // A length of one byte has neither the top bit nor, as it is not negative, the lowest.
            if ((bytes[start - 1] & 0x81) != 0) {
                length = one.within(start - 1, limits[index]).readLength();
                start = one.position();
            }
            firsts[index] = start;
            sizes[index] = length;
            at[index] = start + length;
            left |= limits[index] - start - length;
        }
        require(left >= 0);
        return sizes;
    }

    byte[] data() {
        return data;
    }

    int[] starts() {
        return starts;
    }

    /**
     * Reads a value of each datum whose last number is 0 or 1 as given, and appends null for those with the other. These
     * read zeros meanwhile, so no loop has to branch on nulls.
     */
    void readOrNull(int branch, ColumnReader reader) throws BadMessageException {
        int nulls = 0;
        for (int index = 0; index < count; index++) {
            int isNull = (int) numbers[index] ^ branch;
            setAside[index] = positions[index];
            positions[index] &= isNull - 1;
            absent[nulls] = index;
            nulls += isNull;
        }
        int first = reader.vector.size();
        reader.readEach(this);
        for (int each = 0; each < nulls; each++) {
            positions[absent[each]] = setAside[absent[each]];
            reader.vector.markNull(first + absent[each]);
        }
    }

    static void require(boolean sound) throws BadMessageException {
        if (!sound) {
            throw new BadMessageException("One of the messages is bad.");
        }
    }
}
