package io.alluvium.internal.load.sources;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.rows.Evolution;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * Successive rows of one file, in vectors that nothing else uses.
 *
 * @param places names the file and the record of a row
 */
public record Batch(StructVector rows, IntFunction<String> places) {
    @FunctionalInterface
    public interface Receiver {
        /** @param work makes the next batch, on any thread, also after its source has been closed */
        void accept(Supplier<Batch> work) throws InterruptedException;
    }

    /** A row takes memory for every column, however short its record is. */
    static int mostRows(StructType schema) {
        return Math.max(1, 200_000 / Math.max(8, Evolution.width(schema)));
    }

    /** Empties a decoder's vectors into a batch. */
    static Batch take(StructVector reused, IntFunction<String> places) {
        Batch batch = new Batch(reused.copy(0, reused.size()), places);
        reused.clear();
        return batch;
    }
}
