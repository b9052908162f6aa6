package io.alluvium.internal.columnar.parquet;

import com.google.common.io.CountingInputStream;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.Vector;
import java.io.IOException;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** A segment's Bloom filter, in a file of any engine. It knows values by their stored bytes. For one thread. */
public final class BloomFilter {
    private final BlockSplitBloomFilter bits;
    private final boolean narrow;

    private BloomFilter(BlockSplitBloomFilter bits, boolean narrow) {
        this.bits = bits;
        this.narrow = narrow;
    }

    /** Whether a filter is of use for this type. Equal floats, such as the two zeros, can have different bytes. */
    public static boolean suits(DataType type) {
        return !type.isNested() && !type.isFloating() && type != PrimitiveType.BOOLEAN;
    }

    /** Null if the segment has no filter, or stores its values in another way than vectors of this type do. */
    static @Nullable BloomFilter read(FileSource file, SchemaNode leaf, ColumnMetaData segment, DataType type)
            throws IOException {
        if (!segment.isSetBloom_filter_offset() || !suits(type) || !storesAsVector(leaf, type)) {
            return null;
        }
        long start = segment.getBloom_filter_offset();
        CountingInputStream input = new CountingInputStream(file.range(start, file.length() - start));
        BloomFilterHeader header = Util.readBloomFilterHeader(input);
        if (!header.getAlgorithm().isSetBLOCK()
                || !header.getHash().isSetXXHASH()
                || !header.getCompression().isSetUNCOMPRESSED()) {
            return null;
        }
        byte[] bytes = new byte[header.getNumBytes()];
        file.range(start + input.getCount(), bytes.length).readNBytes(bytes, 0, bytes.length);
        return new BloomFilter(new BlockSplitBloomFilter(bytes), leaf.element().getType() == Type.INT32);
    }

    /**
     * False only if the segment lacks this value.
     *
     * @param values of the type for which the filter was read
     * @param row one that is not null
     */
    public boolean mayContain(Vector values, int row) {
        if (values instanceof BytesVector bytes) {
            int start = bytes.offsets()[row];
            return bits.findHash(
                    bits.hash(Binary.fromConstantByteArray(bytes.data(), start, bytes.offsets()[row + 1] - start)));
        }
        long number = values instanceof IntVector ints ? ints.values()[row] : ((LongVector) values).values()[row];
        return bits.findHash(narrow ? bits.hash((int) number) : bits.hash(number));
    }

    private static boolean storesAsVector(SchemaNode leaf, DataType type) {
        DataType own = LeafTypes.typeOf(leaf);
        Type stored = leaf.element().getType();
        boolean sameValues = own.equals(type) || (own.isWhole() && type.isWhole());
        if (!sameValues || LeafTypes.conversion(leaf) != null || stored == Type.INT96) {
            return false;
        }
        if (!(Vector.of(type) instanceof BytesVector)) {
            return !LeafTypes.isStoredAsBytes(leaf.element());
        }
        return type instanceof DecimalType
                ? LeafTypes.width(leaf.element()) == DecimalType.WIDE_BYTES
                : LeafTypes.isStoredAsBytes(leaf.element());
    }
}
