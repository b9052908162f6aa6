package io.alluvium.internal.compaction.cluster;

/** The place of a point along a curve that fills its space. Each coordinate has {@code bits} bits, and all fit a long. */
final class Curves {
    private Curves() {}

    static long zorder(int[] point, int bits) {
        long place = 0;
        for (int bit = bits - 1; bit >= 0; bit--) {
            for (int coordinate : point) {
                place = place << 1 | (coordinate >>> bit & 1);
            }
        }
        return place;
    }

    /** By Skilling's method ("Programming the Hilbert curve", 2004). It overwrites the point. */
    static long hilbert(int[] point, int bits) {
        for (int bit = 1 << (bits - 1); bit > 1; bit >>>= 1) {
            int lower = bit - 1;
            for (int axis = 0; axis < point.length; axis++) {
                // Turns the sub-cube that the point is in, so that the curve enters it at its origin.
                if ((point[axis] & bit) != 0) {
                    point[0] ^= lower;
                } else {
                    int swapped = (point[0] ^ point[axis]) & lower;
                    point[0] ^= swapped;
                    point[axis] ^= swapped;
                }
            }
        }
        long place = zorder(point, bits);
        // The turned bits spell the place in Gray code.
        for (int shift = 1; shift < Long.SIZE; shift *= 2) {
            place ^= place >>> shift;
        }
        return place;
    }
}
