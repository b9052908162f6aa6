package io.alluvium.internal.columnar.encoding;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Arrays;

/** The hybrid of run lengths and bit packing, in which Parquet stores levels and dictionary ids. */
public final class HybridEncoder {
    /** Two values and the rest of a byte fit a word. No dictionary needs as many. */
    public static final int MOST_BITS = 28;

    private static final int GROUP = 8;

    /** A shorter run would cost more in its own header and the next packed one's than it saves. */
    private static final int MIN_RUN_BITS = 48;

    private HybridEncoder() {}

    /** The bits that values from zero to {@code max} need. */
    public static int bitWidth(long max) {
        return Long.SIZE - Long.numberOfLeadingZeros(max);
    }

    /** @param bitWidth at most {@link #MOST_BITS} */
    public static void encode(int[] values, int from, int to, int bitWidth, ByteOutput output) {
        checkArgument(bitWidth <= MOST_BITS, "cannot pack %s bits", bitWidth);
        int minRun = Math.max(GROUP, MIN_RUN_BITS / Math.max(1, bitWidth));
        int packedFrom = from;
        for (int run = nextRun(values, from, to, minRun); run < to; run = nextRun(values, packedFrom, to, minRun)) {
            writePacked(values, packedFrom, run, bitWidth, output);
            packedFrom = runEnd(values, run, to);
            writeRun(values[run], packedFrom - run, bitWidth, output);
        }
        writePacked(values, packedFrom, to, bitWidth, output);
    }

    public static void writeRun(long value, int count, int bitWidth, ByteOutput output) {
        output.writeVarint((long) count << 1);
        output.writeFixed(value, (bitWidth + 7) / Byte.SIZE);
    }

    /** Packed values come in whole groups, so a run can only begin at a group's border. */
    private static int nextRun(int[] values, int from, int to, int minRun) {
        for (int next = from; next <= to - minRun; next += GROUP) {
            int value = values[next];
            int last = next + minRun - 1;
            // One test over several values is a branch that the processor predicts well, where most groups hold no run.
            int differences = (value ^ values[next + 1])
                    | (value ^ values[next + 2])
                    | (value ^ values[next + 3])
                    | (value ^ values[last - 3])
                    | (value ^ values[last - 2])
                    | (value ^ values[last - 1])
                    | (value ^ values[last]);
            if (differences == 0 && runEnd(values, next, last) == last) {
                return next;
            }
        }
        return to;
    }

    private static int runEnd(int[] values, int from, int to) {
        int mismatch = Arrays.mismatch(values, from, to - 1, values, from + 1, to);
        return mismatch < 0 ? to : from + mismatch + 1;
    }

    private static void writePacked(int[] values, int from, int to, int bitWidth, ByteOutput output) {
        if (from == to) {
            return;
        }
        int whole = (to - from) / GROUP;
        int rest = from + whole * GROUP;
        output.writeVarint((long) (rest < to ? whole + 1 : whole) << 1 | 1);
        packGroups(values, from, whole, bitWidth, output);
        if (rest < to) {
            int[] padded = new int[GROUP];
            System.arraycopy(values, rest, padded, 0, to - rest);
            packGroups(padded, 0, 1, bitWidth, output);
        }
    }

    /** A group takes as many bytes as a value takes bits. Each word that is written overshoots into the next. */
    private static void packGroups(int[] values, int from, int groups, int bits, ByteOutput output) {
        int position = output.advance(groups * bits);
        byte[] target = output.bytes();
        for (int next = from; next < from + groups * GROUP; next += GROUP, position += bits) {
            long first = values[next] | (long) values[next + 1] << bits;
            long second = values[next + 2] | (long) values[next + 3] << bits;
            long third = values[next + 4] | (long) values[next + 5] << bits;
            long fourth = values[next + 6] | (long) values[next + 7] << bits;
            if (bits <= Byte.SIZE) {
                LittleEndian.putLong(
                        target, position, first | second << (2 * bits) | third << (4 * bits) | fourth << (6 * bits));
            } else {
                LittleEndian.putLong(target, position, first);
                putAfter(first, second, 2 * bits, bits, target, position);
                putAfter(second, third, 4 * bits, bits, target, position);
                putAfter(third, fourth, 6 * bits, bits, target, position);
            }
        }
    }

    /** Writes a pair of values from a bit on, with those bits of the previous pair that share its first byte. */
    private static void putAfter(long previous, long pair, int bit, int bits, byte[] target, int position) {
        int shared = bit & 7;
        LittleEndian.putLong(target, position + (bit >>> 3), previous >>> (2 * bits - shared) | pair << shared);
    }
}
