package io.alluvium.internal.load;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.changes.RowChanges;

/** Turns the rows of a load into files, and those into the actions of its commit. */
interface LoadWriter {
    /** Takes over a batch that is not empty. */
    void write(StructVector rows) throws InterruptedException;

    void finish() throws InterruptedException;

    /** Called on each attempt to commit. */
    void addTo(RowChanges rows);

    /** Deletes what it has written, unless the table may need it. */
    void close(boolean mayBeCommitted);
}
