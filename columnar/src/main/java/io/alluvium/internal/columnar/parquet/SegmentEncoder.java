package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.encoding.ByteOutput;
import io.alluvium.internal.columnar.encoding.DictionaryBuilder;
import io.alluvium.internal.columnar.encoding.HybridEncoder;
import io.alluvium.internal.columnar.vector.BytesVector;
import org.apache.parquet.format.Encoding;

/** The values of one segment without its nulls, numbered from zero, and the encoding that was chosen for them all. */
abstract sealed class SegmentEncoder permits NumberEncoder, BytesEncoder {
    /** Readers hold a segment's whole dictionary in memory. */
    static final int MAX_DICTIONARY_BYTES = 2 << 20;

    /** The values that go into the dictionary between two looks at whether it still pays. */
    static final int DICTIONARY_STEP = 2048;

    /** So many values with hardly a repeat promise more distinct ones than a dictionary may hold. */
    static final int UNIQUE_SAMPLE = 16_384;

    final Workspace workspace;
    final DictionaryBuilder dictionary;

    SegmentEncoder(Workspace workspace) {
        this.workspace = workspace;
        dictionary = workspace.dictionary;
    }

    static SegmentEncoder of(Leaf leaf, Workspace workspace) {
        return leaf.vector() instanceof BytesVector
                ? new BytesEncoder(leaf, workspace)
                : new NumberEncoder(leaf, workspace);
    }

    abstract Encoding encoding();

    abstract void writeDictionary(ByteOutput page);

    /** Called for each page in turn. */
    abstract void writeValues(int from, int to, ByteOutput page);

    /** The bounds of the values just written, at least one. They mean nothing if the segment holds a NaN. */
    abstract Bounds bounds(int from, int to);

    int nanCount() {
        return 0;
    }

    final boolean looksUnique(int valuesSeen) {
        return valuesSeen >= UNIQUE_SAMPLE && dictionary.size() > valuesSeen - valuesSeen / 16;
    }

    final int idBits() {
        return Math.max(1, HybridEncoder.bitWidth(dictionary.size() - 1));
    }

    final void writeIds(int from, int to, ByteOutput page) {
        page.writeByte(idBits());
        HybridEncoder.encode(dictionary.ids(), from, to, idBits(), page);
    }
}
