package io.alluvium.internal.sink.rows;

import io.alluvium.internal.schemas.messages.BadMessageException;
import org.apache.flink.table.data.RowData;

/** Appends a field of a row, which is not null, to the vector that it was made for. */
@FunctionalInterface
interface Appender {
    void append(RowData row, int position) throws BadMessageException;
}
