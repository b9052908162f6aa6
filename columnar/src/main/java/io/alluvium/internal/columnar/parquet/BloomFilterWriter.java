package io.alluvium.internal.columnar.parquet;

import com.google.common.io.CountingOutputStream;
import io.alluvium.internal.columnar.vector.BytesVector;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.format.BloomFilterAlgorithm;
import org.apache.parquet.format.BloomFilterCompression;
import org.apache.parquet.format.BloomFilterHash;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.SplitBlockAlgorithm;
import org.apache.parquet.format.Uncompressed;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.XxHash;
import org.apache.parquet.io.api.Binary;

/** Writes the Bloom filter of one segment, no larger than its distinct values need. */
final class BloomFilterWriter {
    /** At most, because the size is rounded up to a power of two, on which some readers insist. */
    private static final double FALSE_POSITIVES = 0.01;

    private BloomFilterWriter() {}

    static void write(Leaf leaf, ColumnMetaData segment, CountingOutputStream output) throws IOException {
        BlockSplitBloomFilter filter = filterOf(hashes(leaf));
        long start = output.getCount();
        Util.writeBloomFilterHeader(
                new BloomFilterHeader(
                        filter.getBitsetSize(),
                        BloomFilterAlgorithm.BLOCK(new SplitBlockAlgorithm()),
                        BloomFilterHash.XXHASH(new XxHash()),
                        BloomFilterCompression.UNCOMPRESSED(new Uncompressed())),
                output);
        filter.writeTo(output);
        segment.setBloom_filter_offset(start).setBloom_filter_length(Math.toIntExact(output.getCount() - start));
    }

    /** A filter with room for every value counts the distinct ones, to within its own rate of error. */
    private static BlockSplitBloomFilter filterOf(long[] hashes) {
        BlockSplitBloomFilter roomy = sizedFor(hashes.length);
        int distinct = 0;
        for (long hash : hashes) {
            if (!roomy.findHash(hash)) {
                roomy.insertHash(hash);
                distinct++;
            }
        }
        BlockSplitBloomFilter fitting = sizedFor(distinct);
        if (fitting.getBitsetSize() == roomy.getBitsetSize()) {
            return roomy;
        }
        Arrays.stream(hashes).forEach(fitting::insertHash);
        return fitting;
    }

    private static BlockSplitBloomFilter sizedFor(int values) {
        return new BlockSplitBloomFilter(
                BlockSplitBloomFilter.optimalNumOfBits(Math.max(1, values), FALSE_POSITIVES) / Byte.SIZE);
    }

    private static long[] hashes(Leaf leaf) {
        BlockSplitBloomFilter hasher = sizedFor(0);
        long[] hashes = new long[leaf.levels().countValues(0, leaf.levels().count())];
        if (leaf.vector() instanceof BytesVector bytes) {
            int[] offsets = bytes.offsets();
            int count = 0;
            for (int slot = leaf.levels().from(); slot < leaf.levels().to(); slot++) {
                if (!bytes.isNull(slot)) {
                    int length = offsets[slot + 1] - offsets[slot];
                    hashes[count++] = hasher.hash(Binary.fromConstantByteArray(bytes.data(), offsets[slot], length));
                }
            }
        } else {
            boolean narrow = LeafTypes.width(leaf.node().element()) == Integer.BYTES;
            new NumberCursor(leaf).read(hashes, hashes.length);
            Arrays.setAll(hashes, index -> narrow ? hasher.hash((int) hashes[index]) : hasher.hash(hashes[index]));
        }
        return hashes;
    }
}
