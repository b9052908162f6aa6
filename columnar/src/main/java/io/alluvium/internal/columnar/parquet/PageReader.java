package io.alluvium.internal.columnar.parquet;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteStreams;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.alluvium.internal.columnar.encoding.ByteInput;
import io.alluvium.internal.columnar.parquet.PageValues.Dictionary;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** The pages of one segment, checked against their checksums and expanded, one in memory at a time. */
final class PageReader {
    /** Up to this size a page's header is believed even if the footer's total is lower, as some writers' is. */
    private static final long BELIEVED_BYTES = 16 << 20;

    private final SchemaNode leaf;
    private final ColumnMetaData segment;
    private final InputStream stream;
    private long entriesLeft;
    private @Nullable PageHeader pending;
    private byte[] stored = new byte[0];
    private byte[] expanded = new byte[0];

    /** A data page of either version, valid until the next is read. */
    record Page(int entries, Encoding encoding, ByteInput repetitions, ByteInput definitions, ByteInput values) {}

    PageReader(FileSource file, SchemaNode leaf, ColumnMetaData segment) {
        if (segment.getCodec() == CompressionCodec.BROTLI || segment.getCodec() == CompressionCodec.LZO) {
            throw new AlluviumException(
                    Problem.of("%s is compressed with %s, which Alluvium does not read.", file, segment.getCodec())
                            .remedy("Write it again with zstd, Snappy, gzip or LZ4."));
        }
        this.leaf = leaf;
        this.segment = segment;
        stream = file.segment(Footer.start(segment), segment.getTotal_compressed_size());
        entriesLeft = segment.getNum_values();
    }

    /** To be called first. */
    @Nullable
    Dictionary readDictionary() throws IOException {
        PageHeader header = Util.readPageHeader(stream);
        if (!header.isSetDictionary_page_header()) {
            pending = header;
            return null;
        }
        ByteInput values = expand(readStored(header), header.getUncompressed_page_size());
        // The dictionary keeps the array that it was read into.
        stored = new byte[0];
        expanded = new byte[0];
        return Dictionary.read(
                leaf.element(), header.getDictionary_page_header().getNum_values(), values);
    }

    @Nullable
    Page next() throws IOException {
        while (entriesLeft > 0) {
            PageHeader header = pending == null ? Util.readPageHeader(stream) : pending;
            pending = null;
            ByteInput bytes = readStored(header);
            if (header.isSetData_page_header() || header.isSetData_page_header_v2()) {
                Page page = header.isSetData_page_header() ? firstVersion(header, bytes) : secondVersion(header, bytes);
                checkState(page.entries() >= 0 && page.entries() <= entriesLeft, "a page claims too many values");
                entriesLeft -= page.entries();
                return page;
            }
        }
        return null;
    }

    private Page firstVersion(PageHeader header, ByteInput bytes) throws IOException {
        DataPageHeader data = header.getData_page_header();
        ByteInput body = expand(bytes, header.getUncompressed_page_size());
        ByteInput repetitions = levels(body, leaf.repetition(), data.getRepetition_level_encoding());
        ByteInput definitions = levels(body, leaf.definition(), data.getDefinition_level_encoding());
        return new Page(data.getNum_values(), data.getEncoding(), repetitions, definitions, body);
    }

    private static ByteInput levels(ByteInput body, int max, Encoding encoding) {
        checkState(max == 0 || encoding == Encoding.RLE, "its levels have the obsolete encoding %s", encoding);
        return body.slice(max == 0 ? 0 : body.readInt());
    }

    private Page secondVersion(PageHeader header, ByteInput bytes) throws IOException {
        DataPageHeaderV2 data = header.getData_page_header_v2();
        ByteInput repetitions = bytes.slice(data.getRepetition_levels_byte_length());
        ByteInput definitions = bytes.slice(data.getDefinition_levels_byte_length());
        int length = header.getUncompressed_page_size() - repetitions.remaining() - definitions.remaining();
        ByteInput values = data.isIs_compressed() ? expand(bytes, length) : bytes;
        return new Page(data.getNum_values(), data.getEncoding(), repetitions, definitions, values);
    }

    private ByteInput readStored(PageHeader header) throws IOException {
        int length = header.getCompressed_page_size();
        checkState(length >= 0 && length <= segment.getTotal_compressed_size(), "a page is longer than its segment");
        stored = withRoom(stored, length);
        ByteStreams.readFully(stream, stored, 0, length);
        if (header.isSetCrc()) {
            int checksum = Hashing.crc32().hashBytes(stored, 0, length).asInt();
            checkState(checksum == header.getCrc(), "a page of column %s fails its checksum", leaf.dottedPath());
        }
        return new ByteInput(stored, 0, length);
    }

    private ByteInput expand(ByteInput bytes, int length) throws IOException {
        if (segment.getCodec() == CompressionCodec.UNCOMPRESSED || bytes.remaining() == 0) {
            return bytes;
        }
        long limit = Math.max(BELIEVED_BYTES, segment.getTotal_uncompressed_size());
        checkState(length >= 0 && length <= limit, "a page is longer than its segment");
        expanded = withRoom(expanded, length);
        int size = bytes.remaining();
        int written = decompress(bytes.bytes(), bytes.skip(size), size, length);
        checkState(written == length, "a page expands to %s bytes and not to %s", written, length);
        return new ByteInput(expanded, 0, length);
    }

    /** Returns how many bytes it wrote to {@link #expanded}, at most {@code length}. */
    private int decompress(byte[] bytes, int from, int size, int length) throws IOException {
        InputStream input = new ByteArrayInputStream(bytes, from, size);
        return switch (segment.getCodec()) {
            case ZSTD -> {
                try (Workspace workspace = Workspace.borrow()) {
                    yield workspace.zstd.decompress(bytes, from, size, expanded, length);
                }
            }
            case SNAPPY -> new SnappyDecompressor().decompress(bytes, from, size, expanded, 0, length);
            case LZ4_RAW -> new Lz4Decompressor().decompress(bytes, from, size, expanded, 0, length);
            case LZ4 -> drain(new Lz4HadoopStreams().createInputStream(input), length);
            case GZIP -> drain(new GZIPInputStream(input, 8192), length);
            default -> throw new IllegalArgumentException(segment.getCodec().name());
        };
    }

    private int drain(InputStream input, int length) throws IOException {
        try (input) {
            return input.readNBytes(expanded, 0, length);
        }
    }

    private static byte[] withRoom(byte[] buffer, int length) {
        int needed = Math.addExact(length, ByteInput.PADDING);
        return buffer.length >= needed ? buffer : new byte[needed];
    }
}
