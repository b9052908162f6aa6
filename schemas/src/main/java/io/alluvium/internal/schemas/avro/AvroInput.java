package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Quote;
import io.alluvium.internal.schemas.rows.Utf8Check;
import java.nio.charset.StandardCharsets;

/** A cursor over Avro's binary encoding. It trusts no length, and allocates nothing for one. */
public final class AvroInput {
    private byte[] data = new byte[0];
    private int position;
    private int limit;

    public AvroInput reset(byte[] bytes, int from, int to) {
        data = bytes;
        position = from;
        limit = to;
        return this;
    }

    /** Moves to another part of the same bytes. */
    AvroInput within(int from, int to) {
        position = from;
        limit = to;
        return this;
    }

    public byte[] data() {
        return data;
    }

    public int position() {
        return position;
    }

    /** Goes to a place that {@link #position} has returned. */
    public void seek(int place) {
        position = place;
    }

    public int remaining() {
        return limit - position;
    }

    /** Numbers of up to eight bytes are unpacked without a loop, whose end the processor would often mispredict. */
    public long readLong() throws BadMessageException {
        if (limit - position < Long.BYTES) {
            return readLongByBytes();
        }
        long word = LittleEndian.getLong(data, position);
        long lastBytes = lastBytes(word);
        if (lastBytes == 0) {
            return readLongByBytes();
        }
        position += (Long.numberOfTrailingZeros(lastBytes) + 1) >>> 3;
        return unpack(word, lastBytes);
    }

    /** Has the top bit of each byte that would end a number. */
    static long lastBytes(long word) {
        return ~word & 0x8080808080808080L;
    }

    /** The number that a word begins with. */
    static long unpack(long word, long lastBytes) {
        long bits = word & (lastBytes ^ (lastBytes - 1));
        bits = (bits & 0x007f007f007f007fL) | (bits & 0x7f007f007f007f00L) >>> 1;
        bits = (bits & 0x00003fff00003fffL) | (bits & 0x3fff00003fff0000L) >>> 2;
        bits = (bits & 0x000000000fffffffL) | (bits & 0x0fffffff00000000L) >>> 4;
        return (bits >>> 1) ^ -(bits & 1);
    }

    private long readLongByBytes() throws BadMessageException {
        byte[] bytes = data;
        int at = position;
        long zigzag = 0;
        for (int shift = 0; at < limit; shift += 7) {
            int next = bytes[at++];
            if (shift == 63 && (next & ~1) != 0) {
                throw new BadMessageException("A number is longer than 64 bits.");
            }
            zigzag |= (long) (next & 0x7f) << shift;
            if (next >= 0) {
                position = at;
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
        throw brokenOff();
    }

    public int readInt() throws BadMessageException {
        long number = readLong();
        if (number != (int) number) {
            throw BadMessageException.quoting("%s is too large for an int.", Quote.of(number));
        }
        return (int) number;
    }

    public int readBoolean() throws BadMessageException {
        int value = data[take(1)];
        if ((value & ~1) != 0) {
            throw BadMessageException.quoting("A boolean is 0 or 1, not %s.", Quote.of(value & 0xff));
        }
        return value;
    }

    public int readFloatBits() throws BadMessageException {
        return LittleEndian.getInt(data, take(Float.BYTES));
    }

    public long readDoubleBits() throws BadMessageException {
        return LittleEndian.getLong(data, take(Double.BYTES));
    }

    /** Reads the length of a string or of bytes, which are known to follow when this returns. */
    public int readLength() throws BadMessageException {
        long length = readSmall();
        if (length < 0 || length > remaining()) {
            throw BadMessageException.quoting(
                    "It claims %s bytes, but %d are left.", Quote.of(length, "more"), remaining());
        }
        return (int) length;
    }

    /** Reads the branch of a union or the symbol of an enum. */
    public int readIndex(int choices) throws BadMessageException {
        long index = readSmall();
        if (index < 0 || index >= choices) {
            throw BadMessageException.quoting(
                    "It picks alternative %s, but the schema has %d.", Quote.of(index), choices);
        }
        return (int) index;
    }

    /** Reads how many items of an array or a map follow, which is zero at its end. */
    public long readItemCount() throws BadMessageException {
        long count = readSmall();
        if (count < 0) {
            readLength();
            return count == Long.MIN_VALUE ? Long.MAX_VALUE : -count;
        }
        return count;
    }

    /** Moves past some bytes, and returns where they start in {@link #data}. */
    public int take(int length) throws BadMessageException {
        if (length > remaining()) {
            throw brokenOff();
        }
        position += length;
        return position - length;
    }

    /** As {@link #take}, for bytes that must be text. */
    public int takeText(int length) throws BadMessageException {
        int start = take(length);
        if (!Utf8Check.isValid(data, start, length)) {
            throw new BadMessageException("The string is not valid UTF-8.");
        }
        return start;
    }

    public String readString() throws BadMessageException {
        int length = readLength();
        return new String(data, takeText(length), length, StandardCharsets.UTF_8);
    }

    public void requireEnd() throws BadMessageException {
        if (position != limit) {
            throw new BadMessageException(
                    remaining() + " bytes are left over after the record, so it was written with another schema.");
        }
    }

    /** For numbers that nearly always take one byte. */
    private long readSmall() throws BadMessageException {
        if (position < limit && data[position] >= 0) {
            long zigzag = data[position++];
            return (zigzag >>> 1) ^ -(zigzag & 1);
        }
        return readLong();
    }

    private static BadMessageException brokenOff() {
        return new BadMessageException("The data breaks off.");
    }
}
