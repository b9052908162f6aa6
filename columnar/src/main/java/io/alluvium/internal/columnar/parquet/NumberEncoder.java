package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.encoding.ByteOutput;
import io.alluvium.internal.columnar.encoding.DeltaEncoder;
import io.alluvium.internal.columnar.encoding.HybridEncoder;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import org.apache.parquet.format.Encoding;

/** Encodes whatever fits in 64 bits by dictionary, by differences or plainly, whichever promises the fewest bits. */
final class NumberEncoder extends SegmentEncoder {
    private static final int SAMPLES = 16;
    private static final int SAMPLE_VALUES = 513;

    private final DataType type;
    private final int width;
    private final long signBit;
    private final NumberCursor cursor;
    private final int count;
    private final DeltaEncoder deltas;
    private final Encoding encoding;

    /** The stretch that was last read. */
    private long[] values;

    private int nanCount;
    private boolean hasNegativeZero;

    NumberEncoder(Leaf leaf, Workspace workspace) {
        super(workspace);
        type = leaf.vector().type();
        width = LeafTypes.width(leaf.node().element());
        signBit = -1L << (width * Byte.SIZE - 1);
        cursor = new NumberCursor(leaf);
        count = leaf.levels().countValues(0, leaf.levels().count());
        deltas = new DeltaEncoder(width);
        values = workspace.values(DICTIONARY_STEP);
        if (type.isFloating()) {
            findSpecialValues();
        }
        encoding = chooseEncoding();
        cursor.seek(0);
    }

    @Override
    Encoding encoding() {
        return encoding;
    }

    @Override
    int nanCount() {
        return nanCount;
    }

    @Override
    void writeDictionary(ByteOutput page) {
        page.writeFixed(dictionary.keys(), 0, dictionary.size(), width);
    }

    @Override
    void writeValues(int from, int to, ByteOutput page) {
        values = workspace.values(to - from);
        int length = cursor.read(values, to - from);
        if (encoding == Encoding.RLE_DICTIONARY) {
            writeIds(from, to, page);
        } else if (encoding == Encoding.DELTA_BINARY_PACKED) {
            deltas.encode(values, 0, length, page);
        } else if (type == PrimitiveType.BOOLEAN) {
            page.writePacked(values, 0, length, 1);
        } else {
            page.writeFixed(values, 0, length, width);
        }
    }

    @Override
    Bounds bounds(int from, int to) {
        // Flipping the other bits of a negative float makes it sort as an integer does, and flipping again undoes it.
        long flipped = type.isFloating() ? ~signBit : 0;
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        for (int index = 0; index < to - from; index++) {
            long key = flip(values[index], flipped);
            min = Math.min(min, key);
            max = Math.max(max, key);
        }
        min = flip(min, flipped);
        max = flip(max, flipped);
        // Some readers tell the two zeros apart and others do not, so a bound of zero takes in both.
        return flipped == 0
                ? Bounds.ofNumbers(min, max, width)
                : Bounds.ofNumbers(min == 0 ? signBit : min, max == signBit ? 0 : max, width);
    }

    private static long flip(long value, long bitsIfNegative) {
        return value ^ ((value >> 63) & bitsIfNegative);
    }

    private void findSpecialValues() {
        long infinity = type == PrimitiveType.FLOAT
                ? Float.floatToRawIntBits(Float.POSITIVE_INFINITY)
                : Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
        for (int seen = 0; seen < count; seen += DICTIONARY_STEP) {
            int length = cursor.read(values, DICTIONARY_STEP);
            for (int index = 0; index < length; index++) {
                if ((values[index] & ~signBit) > infinity) {
                    nanCount++;
                } else if (values[index] == signBit) {
                    hasNegativeZero = true;
                }
            }
        }
    }

    private Encoding chooseEncoding() {
        // parquet-java skips a rowgroup whose dictionary lacks the value sought, and does not take -0.0 for 0.0.
        if (type == PrimitiveType.BOOLEAN || count == 0 || hasNegativeZero) {
            return Encoding.PLAIN;
        }
        int plainBits = width * Byte.SIZE;
        double deltaBits = type.isFloating() ? plainBits : sampleDeltaBits();
        if (dictionaryTakesAtMost(Math.min(plainBits, deltaBits))) {
            return Encoding.RLE_DICTIONARY;
        }
        // zstd finds repeats in whole bytes and none in packed bits, so differences have to win clearly.
        return deltaBits < plainBits * 0.8 ? Encoding.DELTA_BINARY_PACKED : Encoding.PLAIN;
    }

    private double sampleDeltaBits() {
        int samples = Math.min(SAMPLES, 1 + count / SAMPLE_VALUES);
        long bits = 0;
        int sampled = 0;
        for (int sample = 0; sample < samples; sample++) {
            cursor.seek((double) sample / samples);
            int length = cursor.read(values, SAMPLE_VALUES);
            bits += deltas.estimateBits(values, length);
            sampled += Math.max(0, length - 1);
        }
        return sampled == 0 ? Long.SIZE : (double) bits / sampled;
    }

    private boolean dictionaryTakesAtMost(double bitsPerValue) {
        dictionary.reset(count);
        cursor.seek(0);
        long varyingBits = 0;
        for (int from = 0; from < count; from += DICTIONARY_STEP) {
            int to = Math.min(count, from + DICTIONARY_STEP);
            int known = dictionary.size();
            dictionary.add(values, 0, cursor.read(values, to - from));
            for (int id = known; id < dictionary.size(); id++) {
                varyingBits |= dictionary.keys()[id] ^ dictionary.keys()[0];
            }
            // zstd takes most of what the entries have in common out of the dictionary page.
            int entryBits = Math.min(width * Byte.SIZE, HybridEncoder.bitWidth(varyingBits) + 4);
            double bits = (dictionary.size() == 1 ? 0 : idBits()) + (double) dictionary.size() * entryBits / count;
            if (bits > bitsPerValue || dictionary.size() * Long.BYTES > MAX_DICTIONARY_BYTES || looksUnique(to)) {
                return false;
            }
        }
        return true;
    }
}
