package io.alluvium.internal.schemas.changes;

import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.Declaration;
import org.jspecify.annotations.Nullable;

/** The row before or after a change, in one event. */
interface RowImage {
    /** Appends exactly one row. */
    void append(boolean keyOnly) throws BadMessageException;

    /** The schema that came with the event, if any did. */
    Declaration schema();

    /** The source's default for a column that the batch has; null if it has none, or the event has no schema. */
    @Nullable
    Object defaultOf(String column);

    /** False if the event is known to be another database's. */
    default boolean mayBeFromPostgres() throws BadMessageException {
        return true;
    }
}
