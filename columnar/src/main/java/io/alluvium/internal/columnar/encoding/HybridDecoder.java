package io.alluvium.internal.columnar.encoding;

import static com.google.common.base.Preconditions.checkState;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads what {@link HybridEncoder} writes. */
public final class HybridDecoder implements NumberDecoder {
    private final ByteInput input;
    private final int bitWidth;
    private @Nullable ByteInput packed;
    private long repeated;
    private int runLength;
    private int taken;

    public HybridDecoder(ByteInput input, int bitWidth) {
        checkState(bitWidth <= Integer.SIZE, "a page claims ids of %s bits", bitWidth);
        this.input = input;
        this.bitWidth = bitWidth;
    }

    @Override
    public void read(long[] values, int from, int to) {
        while (from < to) {
            if (taken == runLength) {
                beginRun();
            }
            int count = Math.min(to - from, runLength - taken);
            if (packed == null) {
                Arrays.fill(values, from, from + count, repeated);
            } else {
                packed.unpack(taken, bitWidth, values, from, from + count);
            }
            taken += count;
            from += count;
        }
    }

    private void beginRun() {
        long header = input.readVarint();
        long length = header >>> 1;
        taken = 0;
        if ((header & 1) == 0) {
            int width = (bitWidth + 7) / Byte.SIZE;
            repeated = LittleEndian.getPrefix(input.bytes(), input.skip(width), width);
            packed = null;
            runLength = Math.toIntExact(length);
        } else {
            // Some writers leave out the padding of the last group.
            packed = input.slice(Math.min(length * bitWidth, input.remaining()));
            runLength = Math.multiplyExact(Math.toIntExact(length), Byte.SIZE);
        }
    }
}
