package io.alluvium.internal.load;

import io.alluvium.internal.columnar.vector.StructVector;
import java.util.function.IntFunction;

/**
 * Successive rows of one file, in vectors that nothing else uses.
 *
 * @param places names the file and the record of a row
 */
record Batch(StructVector rows, IntFunction<String> places) {
    static StructVector copy(StructVector rows, int from, int to) {
        StructVector copy = new StructVector(rows.schema());
        copy.appendRange(rows, from, to);
        return copy;
    }

    /** Empties a decoder's vectors into a batch. */
    static Batch take(StructVector reused, IntFunction<String> places) {
        Batch batch = new Batch(copy(reused, 0, reused.size()), places);
        reused.clear();
        return batch;
    }
}
