package io.alluvium.internal.table.keyed;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/** The stored rows of one file, deleted ones too, whose keys are among the changed ones. */
final class Matches {
    private long[] pairs = new long[0];
    private int size;

    /** @param key a number in {@link ChangedKeys} */
    void add(int key, int position) {
        if (size == pairs.length) {
            pairs = Arrays.copyOf(pairs, Math.max(16, size * 2));
        }
        pairs[size++] = (long) position << Integer.SIZE | key;
    }

    void sortByPosition() {
        Arrays.sort(pairs, 0, size);
    }

    /** Keeps only the matches at positions that pass. */
    Matches retain(IntPredicate test) {
        int kept = 0;
        for (int match = 0; match < size; match++) {
            if (test.test(position(match))) {
                pairs[kept++] = pairs[match];
            }
        }
        size = kept;
        return this;
    }

    RoaringBitmap positions() {
        RoaringBitmap positions = new RoaringBitmap();
        IntStream.range(0, size).map(this::position).forEach(positions::add);
        return positions;
    }

    int size() {
        return size;
    }

    int key(int match) {
        return (int) pairs[match];
    }

    int position(int match) {
        return (int) (pairs[match] >>> Integer.SIZE);
    }
}
