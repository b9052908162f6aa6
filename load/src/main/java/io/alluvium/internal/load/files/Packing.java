package io.alluvium.internal.load.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.snappy.FramedSnappyCompressorInputStream;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.input.ReaderInputStream;
import org.tukaani.xz.XZInputStream;

/** What a whole file may be wrapped in, each known by its first bytes. Files that were joined with cat read whole. */
enum Packing {
    GZIP("\\x1f\\x8b", packed -> new GzipCompressorInputStream(packed, true)),
    /** The second start is that of a frame to skip, with which pzstd begins. */
    ZSTD("\\x28\\xb5\\x2f\\xfd|[\\x50-\\x5f]\\x2a\\x4d\\x18", ZstdInputStreamNoFinalizer::new),
    BZIP2("BZh[1-9]", packed -> new BZip2CompressorInputStream(packed, true)),
    XZ("\\xfd7zXZ", packed -> new XZInputStream(packed, Packing.XZ_MEMORY_KILOBYTES)),
    LZ4("\\x04\\x22\\x4d\\x18", packed -> new FramedLZ4CompressorInputStream(packed, true)),
    SNAPPY("\\xff\\x06\\x00\\x00", FramedSnappyCompressorInputStream::new),
    DEFLATE("\\x78[\\x01\\x5e\\x9c\\xda]", InflaterInputStream::new),
    /** As Windows PowerShell saves text. */
    UTF_16(
            "\\xff\\xfe|\\xfe\\xff",
            text -> ReaderInputStream.builder()
                    .setReader(new InputStreamReader(text, StandardCharsets.UTF_16.newDecoder()))
                    .setCharset(UTF_8)
                    .get());

    /** Enough for the strongest preset. */
    private static final int XZ_MEMORY_KILOBYTES = 66 << 10;

    private final Pattern start;

    @SuppressWarnings("ImmutableEnumChecker") // None has a state.
    private final IOFunction<InputStream, InputStream> opener;

    Packing(String start, IOFunction<InputStream, InputStream> opener) {
        this.start = Pattern.compile(start);
        this.opener = opener;
    }

    static Optional<Packing> of(byte[] firstBytes) {
        String text = new String(firstBytes, ISO_8859_1);
        return Arrays.stream(values())
                .filter(packing -> packing.start.matcher(text).lookingAt())
                .findFirst();
    }

    InputStream unpack(InputStream packed) throws IOException {
        return opener.apply(packed);
    }
}
