package io.alluvium.internal.columnar.encoding;

import java.util.Arrays;

/** Parquet's {@code DELTA_BINARY_PACKED}: differences between neighbours, packed as narrowly as each stretch allows. */
public final class DeltaEncoder {
    private static final int BLOCK = 128;
    private static final int MINIBLOCKS = 4;
    private static final int MINIBLOCK = BLOCK / MINIBLOCKS;

    private final long[] deltas = new long[BLOCK];

    /** How far differences are shifted up and down again, since those of 32-bit values must wrap at 32 bits. */
    private final int unusedBits;

    /** @param width the bytes of a value, four or eight */
    public DeltaEncoder(int width) {
        unusedBits = Long.SIZE - width * Byte.SIZE;
    }

    public void encode(long[] values, int from, int to, ByteOutput output) {
        output.writeVarint(BLOCK);
        output.writeVarint(MINIBLOCKS);
        output.writeVarint(to - from);
        output.writeZigzag(from < to ? values[from] : 0);
        for (int start = from + 1; start < to; start += BLOCK) {
            int count = Math.min(BLOCK, to - start);
            output.writeZigzag(loadBlock(values, start, count));
            int widths = output.size();
            output.writeInt(0);
            for (int miniblock = 0; miniblock * MINIBLOCK < count; miniblock++) {
                int bitWidth = bitWidth(miniblock);
                output.bytes()[widths + miniblock] = (byte) bitWidth;
                output.writePacked(deltas, miniblock * MINIBLOCK, (miniblock + 1) * MINIBLOCK, bitWidth);
            }
        }
    }

    /** About the bits that the differences between the first so many values take. */
    public long estimateBits(long[] values, int length) {
        long bits = 0;
        for (int start = 1; start < length; start += BLOCK) {
            int count = Math.min(BLOCK, length - start);
            bits += HybridEncoder.bitWidth(Math.abs(loadBlock(values, start, count)));
            for (int miniblock = 0; miniblock * MINIBLOCK < count; miniblock++) {
                bits += (long) MINIBLOCK * bitWidth(miniblock) + Byte.SIZE;
            }
        }
        return bits;
    }

    /** Fills the block with each difference's excess over the least one, which it returns. */
    private long loadBlock(long[] values, int start, int count) {
        long least = Long.MAX_VALUE;
        for (int index = 0; index < count; index++) {
            long delta = (values[start + index] - values[start + index - 1]) << unusedBits >> unusedBits;
            deltas[index] = delta;
            least = Math.min(least, delta);
        }
        for (int index = 0; index < count; index++) {
            deltas[index] -= least;
        }
        Arrays.fill(deltas, count, BLOCK, 0);
        return least;
    }

    private int bitWidth(int miniblock) {
        long bits = 0;
        for (int index = miniblock * MINIBLOCK; index < (miniblock + 1) * MINIBLOCK; index++) {
            bits |= deltas[index];
        }
        return HybridEncoder.bitWidth(bits);
    }
}
