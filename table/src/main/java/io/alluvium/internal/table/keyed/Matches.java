package io.alluvium.internal.table.keyed;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;

import io.alluvium.internal.columnar.sort.RadixSort;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.table.keyindex.KeyIndex;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/** The stored rows of one file, deleted ones too, whose keys are among the changed ones. */
final class Matches implements KeyIndex.Receiver {
    /** Each match's position, above the number under which it was added. */
    private long[] pairs = new long[0];

    private int[] keys = new int[0];
    private final BytesVector sequences = (BytesVector) Vector.of(BINARY);
    private int size;

    /** @param key a number in {@link ChangedKeys} */
    void add(int key, int position) {
        if (size == pairs.length) {
            pairs = Arrays.copyOf(pairs, Math.max(16, size * 2));
            keys = Arrays.copyOf(keys, pairs.length);
        }
        keys[size] = key;
        pairs[size] = (long) position << Integer.SIZE | size;
        size++;
    }

    @Override
    public void found(int key, int position, byte[] sequence, int from, int length) {
        add(key, position);
        if (length > 0) {
            sequences.append(sequence, from, length);
        }
    }

    void sortByPosition() {
        long[] sorted = new long[size];
        for (int match = 0; match < size; match++) {
            sorted[match] = position(match);
        }
        int[] origins = RadixSort.sort(sorted);
        for (int match = 0; match < size; match++) {
            sorted[match] = pairs[origins[match]];
        }
        System.arraycopy(sorted, 0, pairs, 0, size);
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

    /** The encoded sequence value of each match, if the table has those. */
    BytesVector sequences() {
        return sequences.size() == 0
                ? sequences
                : (BytesVector) sequences.select(IntStream.range(0, size)
                        .map(match -> (int) pairs[match])
                        .toArray());
    }

    int size() {
        return size;
    }

    int key(int match) {
        return keys[(int) pairs[match]];
    }

    int position(int match) {
        return (int) (pairs[match] >>> Integer.SIZE);
    }
}
