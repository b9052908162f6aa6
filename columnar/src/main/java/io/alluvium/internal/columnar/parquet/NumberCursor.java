package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.Vector;

/** Hands out a leaf's numbers a stretch at a time, as longs and without the nulls, so no copy of them all is made. */
final class NumberCursor {
    private final Vector vector;

    /** Empty if there are none. */
    private final long[] nulls;

    private final int from;
    private final int to;
    private int slot;

    NumberCursor(Leaf leaf) {
        vector = leaf.vector();
        from = leaf.levels().from();
        to = leaf.levels().to();
        nulls = leaf.levels().hasNulls(vector) ? leaf.levels().nullBits(vector.nulls()) : new long[0];
        slot = from;
    }

    /** Moves to this share of the way through the slots. */
    void seek(double share) {
        slot = from + (int) (share * (to - from));
    }

    /** Fills the start of {@code target} with so many numbers, or those that are left, and returns their count. */
    int read(long[] target, int wanted) {
        int count = 0;
        while (count < wanted && slot < to) {
            int slots = Math.min(wanted - count, to - slot);
            copy(target, count, slots);
            count = nulls.length > 0 ? dropNulls(target, count, slots) : count + slots;
            slot += slots;
        }
        return count;
    }

    private void copy(long[] target, int start, int slots) {
        if (vector instanceof IntVector narrow) {
            int[] ints = narrow.values();
            int first = slot;
            for (int index = 0; index < slots; index++) {
                target[start + index] = ints[first + index];
            }
        } else {
            System.arraycopy(((LongVector) vector).values(), slot, target, start, slots);
        }
    }

    private int dropNulls(long[] target, int start, int slots) {
        int kept = start;
        for (int index = 0; index < slots; index++) {
            int bit = slot - from + index;
            target[kept] = target[start + index];
            kept += (int) (~nulls[bit >>> 6] >>> bit) & 1;
        }
        return kept;
    }
}
