package io.alluvium.internal.columnar.encoding;

import static com.google.common.base.Preconditions.checkState;

/** Reads {@code DELTA_BINARY_PACKED} of any block size. After the last value the input stands behind the encoding. */
public final class DeltaDecoder implements NumberDecoder {
    private final ByteInput input;
    private final int unusedBits;
    private final int miniblockLength;
    private final int miniblocks;
    private final int count;
    private boolean firstIsDue = true;
    private long previous;
    private long leastDelta;
    private ByteInput bitWidths;
    private ByteInput packed;
    private int bitWidth;
    private int taken;

    /** @param width the bytes of a value, four or eight */
    public DeltaDecoder(ByteInput input, int width) {
        this.input = input;
        unusedBits = Long.SIZE - width * Byte.SIZE;
        int blockLength = Math.toIntExact(input.readVarint());
        miniblocks = Math.toIntExact(input.readVarint());
        checkState(miniblocks > 0 && blockLength >= miniblocks, "a page claims empty blocks");
        miniblockLength = blockLength / miniblocks;
        count = Math.toIntExact(input.readVarint());
        previous = input.readZigzag();
        bitWidths = input.slice(0);
        packed = bitWidths;
        taken = miniblockLength;
    }

    /** How many values the encoding says it holds. */
    public int count() {
        return count;
    }

    @Override
    public void read(long[] values, int from, int to) {
        if (firstIsDue && from < to) {
            firstIsDue = false;
            values[from++] = previous << unusedBits >> unusedBits;
        }
        while (from < to) {
            if (taken == miniblockLength) {
                beginMiniblock();
            }
            int end = from + Math.min(to - from, miniblockLength - taken);
            packed.unpack(taken, bitWidth, values, from, end);
            taken += end - from;
            long value = previous;
            for (; from < end; from++) {
                value += values[from] + leastDelta;
                values[from] = value << unusedBits >> unusedBits;
            }
            previous = value;
        }
    }

    private void beginMiniblock() {
        if (bitWidths.remaining() == 0) {
            leastDelta = input.readZigzag();
            bitWidths = input.slice(miniblocks);
        }
        bitWidth = bitWidths.readByte();
        checkState(bitWidth <= Long.SIZE, "a page claims differences of %s bits", bitWidth);
        packed = input.slice(Math.min((long) miniblockLength * bitWidth / Byte.SIZE, input.remaining()));
        taken = 0;
    }
}
