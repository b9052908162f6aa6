package io.alluvium.internal.columnar.parquet;

import com.google.common.io.CountingOutputStream;
import io.alluvium.internal.columnar.encoding.ByteOutput;
import io.alluvium.internal.columnar.encoding.HybridEncoder;
import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.columnar.type.PrimitiveType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Writes one segment: its dictionary, if it has one, and then pages of whole rows, each compressed and checksummed. */
final class SegmentWriter {
    private static final int MAX_PAGE_BYTES = 1 << 20;

    /** Doubles that stand for decimals have five or six bytes in common, and lower levels look only for longer matches. */
    private static final int DOUBLES_LEVEL = 3;

    private final Leaf leaf;
    private final WriteOptions options;
    private final Workspace workspace;
    private final CountingOutputStream output;
    private final ByteOutput page;
    private final SegmentEncoder encoder;
    private final SegmentStatistics statistics;
    private final List<PageLocation> locations = new ArrayList<>();
    private final ColumnMetaData metadata = new ColumnMetaData();
    private long uncompressedBytes;
    private int nextEntry;
    private int nextValue;

    SegmentWriter(Leaf leaf, WriteOptions options, Workspace workspace, CountingOutputStream output) {
        this.leaf = leaf;
        this.options = options;
        this.workspace = workspace;
        this.output = output;
        page = workspace.page;
        encoder = SegmentEncoder.of(leaf, workspace);
        statistics = new SegmentStatistics(leaf, encoder.nanCount());
    }

    StoredSegment write(int fromRow, int toRow) throws IOException {
        long start = output.getCount();
        boolean hasDictionary = encoder.encoding() == Encoding.RLE_DICTIONARY;
        if (hasDictionary) {
            writeDictionaryPage();
        }
        // Ids are far smaller than the values that they stand for.
        long maxBytes = hasDictionary ? 4L * MAX_PAGE_BYTES : MAX_PAGE_BYTES;
        for (int row = fromRow; row < toRow; ) {
            int end = leaf.pageEnd(row, row + Math.min(options.pageRows(), toRow - row), maxBytes);
            writeDataPage(row - fromRow, end - row);
            row = end;
        }
        describe(output.getCount() - start);
        ColumnChunk chunk = new ColumnChunk(0).setMeta_data(metadata);
        return options.pageIndex()
                ? new StoredSegment(chunk, statistics.columnIndex(), new OffsetIndex(locations))
                : new StoredSegment(chunk, null, null);
    }

    private void writeDictionaryPage() throws IOException {
        metadata.setDictionary_page_offset(output.getCount());
        metadata.addToEncodings(Encoding.PLAIN);
        metadata.addToEncoding_stats(new PageEncodingStats(PageType.DICTIONARY_PAGE, Encoding.PLAIN, 1));
        page.clear();
        encoder.writeDictionary(page);
        writePage(new PageHeader()
                .setType(PageType.DICTIONARY_PAGE)
                .setDictionary_page_header(new DictionaryPageHeader(workspace.dictionary.size(), Encoding.PLAIN)));
    }

    private void writeDataPage(int firstRow, int rows) throws IOException {
        Levels levels = leaf.levels();
        int entries = levels.skipRows(nextEntry, rows) - nextEntry;
        int values = levels.countValues(nextEntry, nextEntry + entries);
        page.clear();
        writeLevels(levels.repetitions(), entries, levels.maxRepetition());
        writeLevels(levels.definitions(), entries, levels.maxDefinition());
        encoder.writeValues(nextValue, nextValue + values, page);
        statistics.addPage(values == 0 ? null : encoder.bounds(nextValue, nextValue + values), entries - values);
        long start = output.getCount();
        writePage(new PageHeader()
                .setType(PageType.DATA_PAGE)
                .setData_page_header(new DataPageHeader(entries, encoder.encoding(), Encoding.RLE, Encoding.RLE)));
        locations.add(new PageLocation(start, Math.toIntExact(output.getCount() - start), firstRow));
        nextEntry += entries;
        nextValue += values;
    }

    private void writeLevels(byte @Nullable [] levels, int entries, int max) {
        if (max == 0) {
            return;
        }
        int lengthPosition = page.advance(Integer.BYTES);
        if (levels == null) {
            HybridEncoder.writeRun(max, entries, HybridEncoder.bitWidth(max), page);
        } else {
            int[] widened = workspace.pageLevels(entries);
            for (int entry = 0; entry < entries; entry++) {
                widened[entry] = Byte.toUnsignedInt(levels[nextEntry + entry]);
            }
            HybridEncoder.encode(widened, 0, entries, HybridEncoder.bitWidth(max), page);
        }
        LittleEndian.putInt(page.bytes(), lengthPosition, page.size() - lengthPosition - Integer.BYTES);
    }

    private void writePage(PageHeader header) throws IOException {
        header.setUncompressed_page_size(page.size());
        if (options.zstdLevel() != 0) {
            int level = options.zstdLevel();
            workspace.zstd.compress(page, holdsWholeDoubles(header) ? Math.max(DOUBLES_LEVEL, level) : level);
        }
        CRC32 checksum = new CRC32();
        checksum.update(page.bytes(), 0, page.size());
        long start = output.getCount();
        Util.writePageHeader(header.setCompressed_page_size(page.size()).setCrc((int) checksum.getValue()), output);
        uncompressedBytes += output.getCount() - start + header.getUncompressed_page_size();
        output.write(page.bytes(), 0, page.size());
    }

    private boolean holdsWholeDoubles(PageHeader header) {
        return leaf.vector().type() == PrimitiveType.DOUBLE
                && (encoder.encoding() == Encoding.PLAIN || header.getType() == PageType.DICTIONARY_PAGE);
    }

    private void describe(long bytes) {
        metadata.addToEncodings(Encoding.RLE);
        metadata.addToEncodings(encoder.encoding());
        metadata.addToEncoding_stats(new PageEncodingStats(PageType.DATA_PAGE, encoder.encoding(), locations.size()));
        metadata.setType(leaf.node().element().getType())
                .setPath_in_schema(leaf.node().storedPath())
                .setCodec(options.zstdLevel() == 0 ? CompressionCodec.UNCOMPRESSED : CompressionCodec.ZSTD)
                .setNum_values(leaf.levels().count())
                .setTotal_uncompressed_size(uncompressedBytes)
                .setTotal_compressed_size(bytes)
                .setData_page_offset(locations.get(0).getOffset())
                .setStatistics(statistics.forFooter());
    }
}
