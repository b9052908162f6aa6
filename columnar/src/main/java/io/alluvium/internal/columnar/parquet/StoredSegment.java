package io.alluvium.internal.columnar.parquet;

import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.OffsetIndex;
import org.jspecify.annotations.Nullable;

/** A segment whose pages are in the file, with the parts of its page index, which follow the last rowgroup. */
record StoredSegment(
        ColumnChunk chunk,
        @Nullable ColumnIndex columnIndex,
        @Nullable OffsetIndex offsetIndex) {}
