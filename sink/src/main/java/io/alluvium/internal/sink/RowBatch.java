package io.alluvium.internal.sink;

import io.alluvium.internal.table.progress.Range;
import io.alluvium.internal.table.storage.TableLocation;

/**
 * All that a range of input holds for a table. It passes only between chained operators.
 *
 * @param backlog how many positions the input has past this range
 */
public record RowBatch(TableLocation table, Range range, long backlog, DecodedRows decoded) {}
