package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.encoding.ByteOutput;
import io.alluvium.internal.columnar.encoding.DictionaryBuilder;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * The scratch memory and zstd contexts for coding pages. They are borrowed for one call and pooled, so there are as
 * many as there are busy threads, and a small file allocates none.
 */
final class Workspace implements AutoCloseable {
    private static final long MAX_POOLED_BYTES = 48 << 20;
    private static final Deque<Workspace> IDLE = new ConcurrentLinkedDeque<>();

    final ByteOutput page = new ByteOutput();
    final DictionaryBuilder dictionary = new DictionaryBuilder();
    final BytesDictionary bytesDictionary = new BytesDictionary(dictionary);
    final ZstdCodec zstd = new ZstdCodec();

    private long[] values = new long[0];
    private int[] segmentOffsets = new int[0];
    private long[] pageNumbers = new long[0];
    private int[] pageLevels = new int[0];

    private Workspace() {}

    static Workspace borrow() {
        Workspace idle = IDLE.poll();
        return idle == null ? new Workspace() : idle;
    }

    /** Room for a page's numbers as the vector has them. */
    long[] values(int count) {
        if (values.length < count) {
            values = new long[count];
        }
        return values;
    }

    int[] segmentOffsets(int count) {
        if (segmentOffsets.length < count) {
            segmentOffsets = new int[count];
        }
        return segmentOffsets;
    }

    /** Room for numbers on their way into or out of an encoding. */
    long[] pageNumbers(int count) {
        if (pageNumbers.length < count) {
            pageNumbers = new long[count];
        }
        return pageNumbers;
    }

    int[] pageLevels(int count) {
        if (pageLevels.length < count) {
            pageLevels = new int[count];
        }
        return pageLevels;
    }

    @Override
    public void close() {
        long bytes = 8L * (values.length + pageNumbers.length) + 4L * (segmentOffsets.length + pageLevels.length);
        bytes += dictionary.retainedBytes() + bytesDictionary.retainedBytes();
        if (bytes + page.bytes().length + zstd.retainedBytes() <= MAX_POOLED_BYTES) {
            IDLE.push(this);
        } else {
            zstd.close();
        }
    }
}
