package io.alluvium.internal.columnar.encoding;

/** The hybrid of run lengths and bit packing, in which Parquet stores levels and dictionary ids. */
public final class HybridEncoder {
    private static final int GROUP = 8;

    /** A shorter run would cost more in its own header and the next packed one's than it saves. */
    private static final int MIN_RUN_BITS = 48;

    private HybridEncoder() {}

    /** The bits that values from zero to {@code max} need. */
    public static int bitWidth(long max) {
        return Long.SIZE - Long.numberOfLeadingZeros(max);
    }

    public static void encode(long[] values, int count, int bitWidth, ByteOutput output) {
        int minRun = Math.max(GROUP, MIN_RUN_BITS / Math.max(1, bitWidth));
        int packedFrom = 0;
        int next = 0;
        // Packed values come in whole groups, so a run can only begin at a group's border.
        while (next + minRun <= count) {
            int end = runEnd(values, next, count);
            if (end - next >= minRun) {
                writePacked(values, packedFrom, next, bitWidth, output);
                writeRun(values[next], end - next, bitWidth, output);
                packedFrom = end;
                next = end;
            } else {
                next += GROUP;
            }
        }
        writePacked(values, packedFrom, count, bitWidth, output);
    }

    public static void writeRun(long value, int count, int bitWidth, ByteOutput output) {
        output.writeVarint((long) count << 1);
        output.writeFixed(value, (bitWidth + 7) / Byte.SIZE);
    }

    private static int runEnd(long[] values, int from, int to) {
        long value = values[from];
        // One test over several values is a branch that the processor predicts well, where most groups hold no run.
        long differences = (value ^ values[from + 1])
                | (value ^ values[from + 3])
                | (value ^ values[from + 5])
                | (value ^ values[from + 7]);
        int end = from + 1;
        while (differences == 0 && end < to && values[end] == value) {
            end++;
        }
        return end;
    }

    private static void writePacked(long[] values, int from, int to, int bitWidth, ByteOutput output) {
        if (from == to) {
            return;
        }
        int groups = (to - from + GROUP - 1) / GROUP;
        output.writeVarint((long) groups << 1 | 1);
        int end = output.size() + groups * bitWidth;
        output.writePacked(values, from, to, bitWidth);
        while (output.size() < end) {
            output.writeByte(0);
        }
    }
}
