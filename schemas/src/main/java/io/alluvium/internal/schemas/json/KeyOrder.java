package io.alluvium.internal.schemas.json;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.schemas.json.JsonCursor.Declined;
import io.alluvium.internal.schemas.messages.Limits;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes a cursor from value to value of the objects at one place. Producers keep their keys in one order and spell them
 * one way, so each gap between two values remembers which came after it, and its bytes only have to be compared.
 *
 * @param <T> what the caller makes of a key, once for each spelling
 */
public final class KeyOrder<T> {
    private static final int MOST_GAPS = 4 * Limits.COLUMNS;
    private static final int MOST_BYTES = 1 << 20;
    private static final int MOST_EARLIER = 4;

    private final Function<String, T> use;
    private final Gap<T> start = new Gap<>(new byte[0], null);
    private final Gap<T> middle = new Gap<>(new byte[0], null);
    private final Map<Spelling, Gap<T>> known = new HashMap<>();
    private final Spelling sought = new Spelling();
    private int knownBytes;

    /** All that lies between two values: a brace or a comma, a key and its colon, and any white space. */
    public static final class Gap<T> {
        /** Null for the end of the object. */
        public final @Nullable T key;

        private final byte[] text;
        private final long first;
        private final long firstMask;
        private final long second;
        private final long secondMask;
        private Gap<T> next = this;

        /** Some others that have come after it, where keys are optional. */
        private List<Gap<T>> earlier = List.of();

        private Gap(byte[] text, @Nullable T key) {
            this.text = text;
            this.key = key;
            byte[] padded = Arrays.copyOf(text, 2 * Long.BYTES);
            first = LittleEndian.getLong(padded, 0);
            second = LittleEndian.getLong(padded, Long.BYTES);
            Arrays.fill(padded, 0, Math.min(text.length, padded.length), (byte) -1);
            firstMask = LittleEndian.getLong(padded, 0);
            secondMask = LittleEndian.getLong(padded, Long.BYTES);
        }

        private boolean isAt(byte[] bytes, int at) {
            return ((LittleEndian.getLong(bytes, at) & firstMask) == first)
                    && ((LittleEndian.getLong(bytes, at + Long.BYTES) & secondMask) == second)
                    && (text.length <= 2 * Long.BYTES || isRestAt(bytes, at));
        }

        /** It stops at the first word that differs, and so at the end of the cursor's text. */
        private boolean isRestAt(byte[] bytes, int at) {
            int last = text.length - Long.BYTES;
            for (int index = 2 * Long.BYTES; index < last; index += Long.BYTES) {
                if (LittleEndian.getLong(bytes, at + index) != LittleEndian.getLong(text, index)) {
                    return false;
                }
            }
            return LittleEndian.getLong(bytes, at + last) == LittleEndian.getLong(text, last);
        }
    }

    /** Bytes as a key of a map, which a look-up need not copy. */
    private static final class Spelling {
        private byte[] bytes = {};
        private int from;
        private int to;

        @CanIgnoreReturnValue
        Spelling of(byte[] text, int start, int stop) {
            bytes = text;
            from = start;
            to = stop;
            return this;
        }

        @Override
        public int hashCode() {
            long hash = 0;
            for (int at = from; at < to; at += Long.BYTES) {
                hash = Long.rotateLeft((hash + LittleEndian.getPrefix(bytes, at, to - at)) * 0x9e3779b97f4a7c15L, 29);
            }
            return Long.hashCode(hash);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Spelling that && Arrays.equals(bytes, from, to, that.bytes, that.from, that.to);
        }
    }

    public KeyOrder(Function<String, T> use) {
        this.use = use;
    }

    /** The cursor stands on an object's brace, and is left at its first value or behind its end. */
    public Gap<T> first(JsonCursor in) throws Declined {
        return next(in, start);
    }

    /** The cursor stands behind a value that it has reached in some other way. */
    public Gap<T> resume(JsonCursor in) throws Declined {
        return next(in, middle);
    }

    /** The cursor stands behind the value that followed the gap. */
    public Gap<T> next(JsonCursor in, Gap<T> previous) throws Declined {
        Gap<T> expected = previous.next;
        if (expected != previous && expected.isAt(in.bytes, in.at)) {
            in.at += expected.text.length;
            return expected;
        }
        for (int index = 0; index < previous.earlier.size(); index++) {
            Gap<T> other = previous.earlier.get(index);
            if (other.isAt(in.bytes, in.at)) {
                in.at += other.text.length;
                previous.earlier.set(index, expected);
                previous.next = other;
                return other;
            }
        }
        return find(in, previous);
    }

    private Gap<T> find(JsonCursor in, Gap<T> previous) throws Declined {
        int from = in.at;
        boolean more;
        if (previous == start) {
            in.expect('{');
            more = !in.accept('}');
        } else {
            more = in.hasMore('}');
        }
        boolean escaped = more && in.skipKey();
        if (more) {
            in.peek();
        }
        Gap<T> found = known.get(sought.of(in.bytes, from, in.at));
        sought.of(start.text, 0, 0);
        if (found == null) {
            byte[] text = Arrays.copyOfRange(in.bytes, from, in.at);
            if (escaped) {
                in.unescape();
            }
            found = new Gap<>(
                    text, more ? use.apply(new String(in.bytes, in.from, in.length, StandardCharsets.UTF_8)) : null);
            remember(found);
        }
        if (previous.next != previous && previous.earlier.size() < MOST_EARLIER) {
            previous.earlier = new ArrayList<>(previous.earlier);
            previous.earlier.add(previous.next);
        }
        previous.next = found;
        return found;
    }

    private void remember(Gap<T> gap) {
        if (known.size() >= MOST_GAPS || knownBytes >= MOST_BYTES) {
            known.clear();
            knownBytes = 0;
            start.next = start;
            middle.next = middle;
            start.earlier = List.of();
            middle.earlier = List.of();
        }
        known.put(new Spelling().of(gap.text, 0, gap.text.length), gap);
        knownBytes += gap.text.length;
    }
}
