package io.alluvium.internal.columnar.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import io.alluvium.internal.columnar.encoding.ByteOutput;
import java.nio.ByteBuffer;

/**
 * zstd with reused contexts. Bytes pass through direct buffers, because native code that works on the heap holds off
 * the garbage collector, and another thread's large allocation then fails although there is room.
 */
final class ZstdCodec implements AutoCloseable {
    /** Above this level, a second try at the fastest one adds little to the cost. */
    private static final int THOROUGH_LEVEL = 6;

    private final ZstdCompressCtx compressor = new ZstdCompressCtx();
    private final ZstdDecompressCtx decompressor = new ZstdDecompressCtx();
    private ByteBuffer source = ByteBuffer.allocateDirect(0);
    private ByteBuffer target = ByteBuffer.allocateDirect(0);

    /** Replaces the page's bytes by their compressed form. */
    void compress(ByteOutput page, int level) {
        int length = page.size();
        source = atLeast(source, length).put(0, page.bytes(), 0, length);
        target = atLeast(target, Math.toIntExact(Zstd.compressBound(length)));
        compressSource(length, level, page, Integer.MAX_VALUE);
        if (level > THOROUGH_LEVEL) {
            // A long search also takes short matches that cost more than they save, as in random digits.
            compressSource(length, 1, page, page.size());
        }
    }

    private void compressSource(int length, int level, ByteOutput page, int ifSmallerThan) {
        int compressed =
                compressor.setLevel(level).compressDirectByteBuffer(target, 0, target.capacity(), source, 0, length);
        if (compressed < ifSmallerThan) {
            page.clear();
            int start = page.advance(compressed);
            target.get(0, page.bytes(), start, compressed);
        }
    }

    /** Returns how many bytes it wrote, at most {@code capacity}. */
    int decompress(byte[] input, int from, int length, byte[] output, int capacity) {
        source = atLeast(source, length).put(0, input, from, length);
        target = atLeast(target, capacity);
        int written = decompressor.decompressDirectByteBuffer(target, 0, capacity, source, 0, length);
        target.get(0, output, 0, written);
        return written;
    }

    long retainedBytes() {
        return (long) source.capacity() + target.capacity();
    }

    @Override
    public void close() {
        compressor.close();
        decompressor.close();
    }

    private static ByteBuffer atLeast(ByteBuffer buffer, int bytes) {
        return bytes < buffer.capacity() ? buffer : ByteBuffer.allocateDirect(Math.max(1 << 16, bytes + bytes / 4));
    }
}
