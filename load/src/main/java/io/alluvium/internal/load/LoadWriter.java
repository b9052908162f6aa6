package io.alluvium.internal.load;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.commit.CheckedRows;
import java.util.List;

/** Turns the rows of a load into files. */
interface LoadWriter extends AutoCloseable {
    /** Takes over a batch that is not empty. */
    void write(StructVector rows) throws InterruptedException;

    /** Hands over the files. */
    List<CheckedRows> finish() throws InterruptedException;

    /** Gives back its memory, and gives up the files that it has not handed over. */
    @Override
    void close();
}
