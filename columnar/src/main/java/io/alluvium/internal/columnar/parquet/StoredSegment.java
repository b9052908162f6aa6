package io.alluvium.internal.columnar.parquet;

import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.jspecify.annotations.Nullable;

/** A segment whose pages are in the file, with the parts of its page index, which follow the last rowgroup. */
record StoredSegment(
        ColumnChunk chunk,
        @Nullable ColumnIndex columnIndex,
        @Nullable OffsetIndex offsetIndex) {
    ColumnMetaData metadata() {
        return chunk.getMeta_data();
    }

    /** Follows its bytes, which have been moved this far. */
    void shift(long bytes) {
        ColumnMetaData metadata = metadata();
        metadata.setData_page_offset(metadata.getData_page_offset() + bytes);
        if (metadata.isSetDictionary_page_offset()) {
            metadata.setDictionary_page_offset(metadata.getDictionary_page_offset() + bytes);
        }
        if (metadata.isSetBloom_filter_offset()) {
            metadata.setBloom_filter_offset(metadata.getBloom_filter_offset() + bytes);
        }
        if (offsetIndex != null) {
            offsetIndex.getPage_locations().forEach(page -> page.setOffset(page.getOffset() + bytes));
        }
    }
}
