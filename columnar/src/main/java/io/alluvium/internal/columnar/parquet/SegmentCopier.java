package io.alluvium.internal.columnar.parquet;

import com.google.common.io.CountingInputStream;
import com.google.common.io.CountingOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.Util;

/** Copies segments from one file to another as bytes, and moves the offsets that point into them. */
final class SegmentCopier {
    private final FileSource source;
    private final CountingOutputStream output;
    private final byte[] buffer = new byte[128 << 10];

    SegmentCopier(FileSource source, CountingOutputStream output) {
        this.source = source;
        this.output = output;
    }

    List<StoredSegment> copy(List<ColumnChunk> chunks) throws IOException {
        List<StoredSegment> segments = new ArrayList<>();
        for (ColumnChunk chunk : chunks) {
            segments.add(copyPages(chunk));
        }
        for (StoredSegment segment : segments) {
            copyBloomFilter(segment.metadata());
        }
        return segments;
    }

    private StoredSegment copyPages(ColumnChunk chunk) throws IOException {
        ColumnMetaData metadata = chunk.getMeta_data().deepCopy();
        long start = Footer.start(metadata);
        long shift = output.getCount() - start;
        transfer(start, metadata.getTotal_compressed_size());
        if (metadata.getDictionary_page_offset() == start) {
            metadata.setDictionary_page_offset(start + shift);
        } else {
            metadata.unsetDictionary_page_offset();
        }
        metadata.setData_page_offset(metadata.getData_page_offset() + shift);
        ColumnIndex columnIndex = null;
        if (chunk.isSetColumn_index_offset()) {
            columnIndex =
                    Util.readColumnIndex(source.range(chunk.getColumn_index_offset(), chunk.getColumn_index_length()));
        }
        OffsetIndex offsetIndex = null;
        if (chunk.isSetOffset_index_offset()) {
            offsetIndex =
                    Util.readOffsetIndex(source.range(chunk.getOffset_index_offset(), chunk.getOffset_index_length()));
            offsetIndex.getPage_locations().forEach(page -> page.setOffset(page.getOffset() + shift));
        }
        return new StoredSegment(new ColumnChunk(0).setMeta_data(metadata), columnIndex, offsetIndex);
    }

    private void copyBloomFilter(ColumnMetaData metadata) throws IOException {
        if (metadata.isSetBloom_filter_offset()) {
            // Older writers do not state the length, so it is taken from the filter's header.
            long start = metadata.getBloom_filter_offset();
            CountingInputStream header = new CountingInputStream(source.range(start, source.length() - start));
            long length = Util.readBloomFilterHeader(header).getNumBytes() + header.getCount();
            metadata.setBloom_filter_offset(output.getCount()).setBloom_filter_length(Math.toIntExact(length));
            transfer(start, length);
        }
    }

    private void transfer(long start, long length) {
        try (InputStream bytes = source.range(start, length)) {
            for (int count = bytes.read(buffer); count > 0; count = bytes.read(buffer)) {
                output.write(buffer, 0, count);
            }
        } catch (IOException e) {
            // A target that cannot be written is not damage to the source.
            throw new UncheckedIOException(e);
        }
    }
}
