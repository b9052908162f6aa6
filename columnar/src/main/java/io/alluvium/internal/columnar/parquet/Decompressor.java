package io.alluvium.internal.columnar.parquet;

import static com.google.common.base.Preconditions.checkState;

import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.alluvium.internal.columnar.encoding.ByteInput;
import io.alluvium.internal.errors.AlluviumException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.format.CompressionCodec;

/** Expands pages in the codecs that engines write tables with. */
final class Decompressor {
    private Decompressor() {}

    /** Expands all of the input, which has to give exactly {@code length} bytes. */
    static void expand(CompressionCodec codec, ByteInput input, byte[] output, int length) throws IOException {
        byte[] bytes = input.bytes();
        int size = input.remaining();
        int from = input.skip(size);
        int written =
                switch (codec) {
                    case ZSTD -> {
                        try (Workspace workspace = Workspace.borrow()) {
                            yield workspace.zstd.decompress(bytes, from, size, output, length);
                        }
                    }
                    case SNAPPY -> new SnappyDecompressor().decompress(bytes, from, size, output, 0, length);
                    case LZ4_RAW -> new Lz4Decompressor().decompress(bytes, from, size, output, 0, length);
                    case LZ4 ->
                        drain(
                                new Lz4HadoopStreams().createInputStream(new ByteArrayInputStream(bytes, from, size)),
                                output,
                                length);
                    case GZIP ->
                        drain(new GZIPInputStream(new ByteArrayInputStream(bytes, from, size), 8192), output, length);
                    default -> throw new IllegalArgumentException(codec.name());
                };
        checkState(written == length, "a page expands to %s bytes and not to %s", written, length);
    }

    static void checkSupported(CompressionCodec codec, FileSource file) {
        if (codec == CompressionCodec.BROTLI || codec == CompressionCodec.LZO) {
            throw new AlluviumException(file + " is compressed with " + codec
                    + ", which Alluvium does not read. Write it again with zstd, Snappy, gzip or LZ4.");
        }
    }

    private static int drain(InputStream stream, byte[] output, int length) throws IOException {
        try (stream) {
            return stream.readNBytes(output, 0, length);
        }
    }
}
