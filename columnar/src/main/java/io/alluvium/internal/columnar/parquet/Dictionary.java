package io.alluvium.internal.columnar.parquet;

import static com.google.common.base.Preconditions.checkState;

import io.alluvium.internal.columnar.encoding.ByteInput;
import java.util.Arrays;
import org.apache.parquet.format.SchemaElement;

/**
 * The entries of a dictionary page.
 *
 * @param numbers each entry, or for entries of bytes where each starts in {@code bytes}
 * @param lengths empty unless the entries are bytes
 */
record Dictionary(long[] numbers, byte[] bytes, int[] lengths) {
    static Dictionary read(SchemaElement element, int count, ByteInput page) {
        checkState(count >= 0 && count <= page.remaining(), "a dictionary claims too many entries");
        int width = LeafTypes.width(element);
        long[] numbers = new long[count];
        if (!LeafTypes.isStoredAsBytes(element)) {
            page.readFixed(numbers, 0, count, width);
            return new Dictionary(numbers, new byte[0], new int[0]);
        }
        int[] lengths = new int[count];
        for (int id = 0; id < count; id++) {
            lengths[id] = width == 0 ? page.readInt() : width;
            numbers[id] = page.skip(lengths[id]);
        }
        return new Dictionary(numbers, page.bytes(), lengths);
    }

    int longestEntry() {
        return Arrays.stream(lengths).max().orElse(0);
    }
}
