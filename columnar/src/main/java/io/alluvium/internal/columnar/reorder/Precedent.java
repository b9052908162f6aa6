package io.alluvium.internal.columnar.reorder;

import io.alluvium.internal.columnar.sort.SortKey;
import io.alluvium.internal.columnar.type.StructType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of the last search for an order, shared by writers that each get just a rowgroup or two of one table, as
 * those of its partitions or of a load do. A search costs several times what encoding a small rowgroup does. For any thread.
 */
public final class Precedent {
    /** As often as a writer of full rowgroups searches. */
    private static final long MOST_ROWS = (Reorderer.ROWGROUPS_PER_SEARCH - 1L) << 20;

    private static final int MOST_ROWS_PER_ROW_SEARCHED = 128;

    private @Nullable Decision last;
    private long rowsLeft;

    /** @param keys none if the rows stayed as they were */
    record Decision(StructType schema, List<SortKey> keys, double bytesPerRow, double saving) {}

    /** For a rowgroup of so many rows. Null if a search is due. */
    synchronized @Nullable Decision take(StructType schema, int rows) {
        if (last == null || !last.schema.equals(schema) || rowsLeft <= 0) {
            return null;
        }
        rowsLeft -= rows;
        return last;
    }

    /** @param rows those that it was found on. The fewer they are, the sooner another search may find more. */
    synchronized void set(Decision decision, int rows) {
        last = decision;
        rowsLeft = Math.min((long) MOST_ROWS_PER_ROW_SEARCHED * rows, MOST_ROWS);
    }
}
