package io.alluvium.internal.compaction.cluster;

import com.google.common.collect.SortedMultiset;
import com.google.common.collect.TreeMultiset;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.table.keys.KeyEncoder;
import java.util.Arrays;
import java.util.List;

/**
 * Where a value stands among those of its column, judged by a sample. Ranks are spread evenly whatever the values are,
 * so a skewed column, or one whose strings all begin alike, has the same weight on a curve as any other.
 */
final class Ranks {
    private static final int MAX_VALUE_BYTES = 256;

    private final KeyEncoder encoder = new KeyEncoder();
    private final SortedMultiset<byte[]> sample = TreeMultiset.create(Arrays::compareUnsigned);
    private byte[][] values = new byte[0][];
    private int[] ranks = {0};

    void addToSample(Vector column, int row) {

        byte[] value = encoder.encode(List.of(column.copy(row, row + 1)), 1).get(0);
        sample.add(Arrays.copyOf(value, Math.min(value.length, MAX_VALUE_BYTES)));
    }

    /** Ends the sample. A frequent value is ranked at the middle of its share, which is the farthest from a cut. */
    void spreadOver(int bits) {
        values = sample.elementSet().toArray(byte[][]::new);
        ranks = new int[Math.max(1, values.length)];
        long below = 0;
        for (int index = 0; index < values.length; index++) {
            int count = sample.count(values[index]);
            ranks[index] = (int) (((2 * below + count) << bits) / (2L * sample.size()));
            below += count;
        }
    }

    /** For each row, the rank of the nearest sampled value at or below its own. */
    int[] of(Vector column) {
        BytesVector keys = encoder.encode(List.of(column), column.size());
        int[] found = new int[column.size()];
        Arrays.setAll(found, row -> ranks[floor(keys.data(), keys.offsets()[row], keys.offsets()[row + 1])]);
        return found;
    }

    private int floor(byte[] data, int from, int to) {
        int low = 0;
        int high = values.length - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (Arrays.compareUnsigned(values[middle], 0, values[middle].length, data, from, to) <= 0) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }
}
