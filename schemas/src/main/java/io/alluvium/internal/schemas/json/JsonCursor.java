package io.alluvium.internal.schemas.json;

import com.fasterxml.jackson.core.JsonParser;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.schemas.rows.Utf8Check;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Steps through the bytes of a JSON text, without tokens and without decoding strings. It takes nothing that Jackson
 * refuses, and has no words for errors: at a fault, and at some rare things that are sound, it throws {@link Declined},
 * and the caller asks Jackson. For one thread.
 *
 * <p>It works on a copy that ends in a zero byte and some room. No JSON holds that byte, so no loop needs another
 * bound, and a whole word can be read anywhere.
 */
public final class JsonCursor {
    private static final int ROOM = 4 * Long.BYTES;

    /** A job may have thousands of cursors, so a longer text gets a copy of its own. */
    private static final int MOST_KEPT_BYTES = 4096;

    /** Far enough below Jackson's limits that these need not be mirrored. */
    private static final int MOST_DEPTH = 64;

    private static final int MOST_KEY_BYTES = 4096;

    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int NULL = 0x6c6c756e;
    private static final int TRUE = 0x65757274;
    private static final int ALSE = 0x65736c61;
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    final JsonNumber number = new JsonNumber();
    byte[] bytes = new byte[0];
    int at;

    /** Where in {@link #bytes} the last string lies. */
    int from;

    int length;

    private int end;
    private int origin;
    private boolean sound;
    private char[] chars = new char[0];

    /** The text is malformed, or just unusual. */
    public static final class Declined extends IOException {
        private static final long serialVersionUID = 1;

        @Override
        public synchronized Throwable fillInStackTrace() {
            return this;
        }
    }

    /** @param checked whether Jackson has accepted the text, of which the cursor then skips anything */
    public void open(byte[] text, int start, int stop, boolean checked) {
        end = stop - start;
        if (bytes.length < end + ROOM || bytes.length > MOST_KEPT_BYTES) {
            bytes = new byte[end + ROOM];
        }
        System.arraycopy(text, start, bytes, 0, end);
        bytes[end] = 0;
        at = 0;
        origin = start;
        sound = checked;
    }

    /** Lets go of the copy of a long text. */
    public void close() {
        if (bytes.length > MOST_KEPT_BYTES) {
            bytes = new byte[0];
        }
    }

    /** In the array that was opened. */
    public int position() {
        return origin + at;
    }

    public boolean isAtEnd() {
        return peek() == 0 && at == end;
    }

    /** Passes white space, and returns the byte behind it. */
    public byte peek() {
        byte next = bytes[at];
        return next > ' ' ? next : skipSpace();
    }

    boolean accept(char expected) {
        boolean found = peek() == expected;
        if (found) {
            at++;
        }
        return found;
    }

    void expect(char expected) throws Declined {
        require(accept(expected));
    }

    public static void require(boolean usual) throws Declined {
        if (!usual) {
            throw new Declined();
        }
    }

    /** Passes what follows an element or a member, and returns whether another comes. */
    boolean hasMore(char closing) throws Declined {
        byte next = peek();
        at++;
        require(next == ',' || next == closing);
        return next == ',';
    }

    // The methods that read a value expect to stand on its first byte. None looks at what follows the value, which is
    // left to whoever expects a comma or a bracket there.

    void skipNull() throws Declined {
        require(LittleEndian.getInt(bytes, at) == NULL);
        at += Integer.BYTES;
    }

    /** Returns 1 or 0. */
    int readBoolean() throws Declined {
        int truth = LittleEndian.getInt(bytes, at) == TRUE ? 1 : 0;
        at += 1 - truth;
        require(LittleEndian.getInt(bytes, at) == (truth == 1 ? TRUE : ALSE) && (truth == 1 || bytes[at - 1] == 'f'));
        at += Integer.BYTES;
        return truth;
    }

    /** Reads a number, bare or in quotes, into {@link #number}. Returns false, and stays, at anything else. */
    boolean readNumber() {
        boolean quoted = bytes[at] == '"';
        int stop = number.scan(bytes, quoted ? at + 1 : at);
        if (stop < 0 || (quoted && bytes[stop++] != '"')) {
            return false;
        }
        at = stop;
        return true;
    }

    long readLong() throws Declined {
        require(readNumber());
        try {
            return number.toLong();
        } catch (ArithmeticException e) {
            throw new Declined();
        }
    }

    /** Leaves the string's UTF-8 at {@link #from}. Escapes are resolved in place, so there is no way back. */
    void readString() throws Declined {
        if (skipString()) {
            unescape();
        }
    }

    /** As {@link #readString}, but returns characters from index 0, which are right only for ASCII. */
    char[] readAscii() throws Declined {
        readString();
        if (chars.length < length) {
            require(length <= MOST_KEY_BYTES);
            chars = new char[length];
        }
        for (int index = 0; index < length; index++) {
            chars[index] = (char) bytes[from + index];
        }
        return chars;
    }

    String readText() throws Declined {
        readString();
        return new String(bytes, from, length, StandardCharsets.UTF_8);
    }

    /** Passes a key and its colon, and leaves the key as it is spelt at {@link #from}. Returns whether it has escapes. */
    @CanIgnoreReturnValue
    boolean skipKey() throws Declined {
        require(peek() == '"');
        boolean escaped = skipString();
        require(length <= MOST_KEY_BYTES || sound);
        expect(':');
        return escaped;
    }

    /** Passes an object's brace and its first key, if that is one of these. Otherwise it stays. */
    boolean opensWith(byte[][] keys) throws Declined {
        int start = at++;
        if (peek() == '"') {
            require(!skipKey());
            for (byte[] key : keys) {
                if (Arrays.equals(bytes, from, from + length, key, 0, key.length)) {
                    return true;
                }
            }
        }
        at = start;
        return false;
    }

    public void skipValue() throws Declined {
        skipValue(0);
    }

    /** Passes the value, and returns a parser that stands at its first token. */
    JsonParser readByJackson() throws IOException {
        int start = at;
        skipValue();
        JsonParser parser = JsonText.parserOfUtf8(bytes, start, at);
        parser.nextToken();
        return parser;
    }

    /**
     * Leaves the value's text without white space at {@link #from}. Returns false, and stays, if it has escapes, as
     * Jackson spells those its own way.
     */
    boolean readCompact() throws Declined {
        int start = at;
        skipValue();
        for (int index = start; index < at; index++) {
            if (bytes[index] == '\\') {
                at = start;
                return false;
            }
        }
        int out = start;
        boolean quoted = false;
        for (int index = start; index < at; index++) {
            byte next = bytes[index];
            quoted ^= next == '"';
            bytes[out] = next;
            out += quoted || next > ' ' ? 1 : 0;
        }
        from = start;
        length = out - start;
        return true;
    }

    /** Resolves the escapes of the last string, which have been checked. */
    void unescape() {
        int out = from;
        for (int in = from; in < from + length; ) {
            if (bytes[in] != '\\') {
                bytes[out++] = bytes[in++];
            } else if (bytes[in + 1] != 'u') {
                bytes[out++] = (byte) ESCAPED.charAt(ESCAPES.indexOf(bytes[in + 1]));
                in += 2;
            } else {
                int code = unitAt(in);
                in += 6;
                if (isPair(code, in)) {
                    code = Character.toCodePoint((char) code, (char) unitAt(in));
                    in += 6;
                }
                out = putUtf8(code, out);
            }
        }
        length = out - from;
    }

    private byte skipSpace() {
        byte next = bytes[at];
        while (next == ' ' || next == '\n' || next == '\t' || next == '\r') {
            next = bytes[++at];
        }
        return next;
    }

    /** Returns whether it has escapes. */
    @CanIgnoreReturnValue
    private boolean skipString() throws Declined {
        from = at + 1;
        int stop = nextSpecial(from, HIGH_BITS);
        if (bytes[stop] != '"') {
            return skipUnusualString(stop);
        }
        length = stop - from;
        at = stop + 1;
        return false;
    }

    /** Only a string can hold more than ASCII, so nothing else has to be checked for UTF-8. */
    private boolean skipUnusualString(int first) throws Declined {
        int stop = nextSpecial(first, 0);
        boolean escaped = bytes[stop] != '"';
        if (escaped) {
            stop = skipEscapes(stop);
        }
        require(Utf8Check.isValid(bytes, first, stop - first));
        length = stop - from;
        at = stop + 1;
        return escaped;
    }

    /**
     * The first quote, backslash, control character or byte with one of these bits. A borrow can mark a wrong byte only
     * behind a right one.
     */
    private int nextSpecial(int start, long bits) {
        byte[] text = bytes;
        for (int index = start; ; index += Long.BYTES) {
            long word = LittleEndian.getLong(text, index);
            // Flipping one bit makes the quote the byte just above the control characters.
            long marks = (((word ^ 2 * ONES) - 0x21 * ONES) | ((word ^ '\\' * ONES) - ONES)) & ~word & HIGH_BITS;
            marks |= word & bits;
            if (marks != 0) {
                return index + (Long.numberOfTrailingZeros(marks) >>> 3);
            }
        }
    }

    /** Returns the place of the closing quote. */
    private int skipEscapes(int first) throws Declined {
        int index = first;
        while (bytes[index] != '"') {
            require(bytes[index] == '\\');
            if (ESCAPES.indexOf(bytes[index + 1]) >= 0) {
                index += 2;
            } else {
                int unit = unitAt(index);
                boolean pair = isPair(unit, index + 6);
                require(unit >= 0 && (pair || sound || !Character.isSurrogate((char) unit)));
                index += pair ? 12 : 6;
            }
            index = nextSpecial(index, 0);
        }
        return index;
    }

    private boolean isPair(int unit, int next) {
        return unit >> 10 == Character.MIN_HIGH_SURROGATE >> 10
                && unitAt(next) >> 10 == Character.MIN_LOW_SURROGATE >> 10;
    }

    /** What an escape of four hex digits stands for. Negative if there is none. */
    private int unitAt(int start) {
        int unit = bytes[start] == '\\' && bytes[start + 1] == 'u' ? 0 : -1;
        for (int index = start + 2; index < start + 6; index++) {
            unit = unit << 4 | Character.digit(bytes[index] & 0xff, 16);
        }
        return unit;
    }

    private int putUtf8(int code, int start) {
        int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        bytes[start] = (byte) (more == 0 ? code : (0xff80 >> more) | (code >> (6 * more)));
        for (int index = 1; index <= more; index++) {
            bytes[start + index] = (byte) (0x80 | ((code >> (6 * (more - index))) & 0x3f));
        }
        return start + more + 1;
    }

    private void skipValue(int depth) throws Declined {
        switch (peek()) {
            case '"' -> skipString();
            case '{' -> skipInside('}', depth);
            case '[' -> skipInside(']', depth);
            case 'n' -> skipNull();
            case 't', 'f' -> readBoolean();
            default -> skipNumber();
        }
    }

    private void skipInside(char closing, int depth) throws Declined {
        require(depth < MOST_DEPTH || sound);
        at++;
        for (boolean more = !accept(closing); more; more = hasMore(closing)) {
            if (closing == '}') {
                skipKey();
            }
            skipValue(depth + 1);
        }
    }

    private void skipNumber() throws Declined {
        if (readNumber()) {
            return;
        }
        // Python writes these wherever a value is missing.
        if (bytes[at] == 'N' && bytes[at + 1] == 'a' && bytes[at + 2] == 'N') {
            at += 3;
            return;
        }
        require(sound);
        while (at < end && ",]}".indexOf(bytes[at]) < 0 && bytes[at] > ' ') {
            at++;
        }
    }
}
