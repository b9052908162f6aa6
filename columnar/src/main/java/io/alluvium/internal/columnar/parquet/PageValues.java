package io.alluvium.internal.columnar.parquet;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.alluvium.internal.columnar.encoding.ByteInput;
import io.alluvium.internal.columnar.encoding.DeltaDecoder;
import io.alluvium.internal.columnar.encoding.HybridDecoder;
import io.alluvium.internal.columnar.encoding.NumberDecoder;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Picks the decoder for each page of a segment. A decoder is given a count, and appends that many values. */
final class PageValues {
    /** The most values that a decoder takes at once. */
    static final int STEP = 512;

    private final SchemaElement element;
    private final int width;
    private final @Nullable Dictionary dictionary;
    private final ValueAppender appender;
    private final long[] numbers = new long[STEP];

    PageValues(SchemaElement element, @Nullable Dictionary dictionary, ValueAppender appender) {
        this.element = element;
        width = LeafTypes.width(element);
        this.dictionary = dictionary;
        this.appender = appender;
    }

    IntConsumer decoder(PageReader.Page page) {
        ByteInput input = page.values();
        return switch (page.encoding()) {
            case PLAIN -> plain(input);
            case BYTE_STREAM_SPLIT -> plain(interleave(input));
            case PLAIN_DICTIONARY, RLE_DICTIONARY -> lookUp(new HybridDecoder(input, input.readByte()));
            case RLE -> appendNumbers(new HybridDecoder(input.slice(input.readInt()), 1));
            case DELTA_BINARY_PACKED -> appendNumbers(new DeltaDecoder(input, width));
            case DELTA_LENGTH_BYTE_ARRAY -> new Suffixes(null, lengths(page), input);
            case DELTA_BYTE_ARRAY -> new Suffixes(lengths(page), lengths(page), input);
            case BIT_PACKED -> throw new IllegalStateException("its values have the obsolete encoding BIT_PACKED");
        };
    }

    private IntConsumer plain(ByteInput input) {
        if (LeafTypes.isStoredAsBytes(element)) {
            return count -> {
                for (int value = 0; value < count; value++) {
                    int length = width == 0 ? input.readInt() : width;
                    appender.appendBytes(input.bytes(), input.skip(length), length);
                }
            };
        }
        if (element.getType() == Type.BOOLEAN) {
            int[] taken = {0};
            return appendNumbers((values, from, to) -> {
                input.unpack(taken[0], 1, values, from, to);
                taken[0] += to - from;
            });
        }
        return appendNumbers((values, from, to) -> input.readFixed(values, from, to, width));
    }

    private IntConsumer lookUp(NumberDecoder ids) {
        Dictionary entries = requireNonNull(dictionary);
        long[] entryNumbers = entries.numbers();
        if (LeafTypes.isStoredAsBytes(element)) {
            return count -> {
                ids.read(numbers, 0, count);
                for (int value = 0; value < count; value++) {
                    int id = (int) numbers[value];
                    appender.appendBytes(entries.bytes(), (int) entryNumbers[id], entries.lengths()[id]);
                }
            };
        }
        return appendNumbers((values, from, to) -> {
            ids.read(values, from, to);
            for (int index = from; index < to; index++) {
                values[index] = entryNumbers[(int) values[index]];
            }
        });
    }

    private IntConsumer appendNumbers(NumberDecoder decoder) {
        return count -> {
            decoder.read(numbers, 0, count);
            appender.appendNumbers(numbers, 0, count);
        };
    }

    /** Turns a stream per byte of the values back into plain values. */
    private ByteInput interleave(ByteInput streams) {
        int count = streams.remaining() / width;
        int start = streams.skip((long) count * width);
        byte[] plain = new byte[count * width + ByteInput.PADDING];
        for (int stream = 0; stream < width; stream++) {
            for (int value = 0; value < count; value++) {
                plain[value * width + stream] = streams.bytes()[start + stream * count + value];
            }
        }
        return new ByteInput(plain, 0, count * width);
    }

    /** All lengths are decoded at once, as only their end tells where the bytes begin. */
    private static long[] lengths(PageReader.Page page) {
        DeltaDecoder decoder = new DeltaDecoder(page.values(), Integer.BYTES);
        checkState(decoder.count() <= page.entries(), "a page claims too many values");
        long[] lengths = new long[decoder.count()];
        decoder.read(lengths, 0, lengths.length);
        return lengths;
    }

    /** Values that lie end to end, each without the prefix, if any, that it shares with the one before. */
    private final class Suffixes implements IntConsumer {
        private final long @Nullable [] prefixLengths;
        private final long[] lengths;
        private final ByteInput input;
        private byte[] previous = new byte[0];
        private int next;

        Suffixes(long @Nullable [] prefixLengths, long[] lengths, ByteInput input) {
            this.prefixLengths = prefixLengths;
            this.lengths = lengths;
            this.input = input;
        }

        @Override
        public void accept(int count) {
            for (int end = next + count; next < end; next++) {
                int length = (int) lengths[next];
                int start = input.skip(length);
                if (prefixLengths == null) {
                    appender.appendBytes(input.bytes(), start, length);
                } else {
                    appendJoined((int) prefixLengths[next], start, length);
                }
            }
        }

        private void appendJoined(int prefix, int start, int length) {
            checkState(prefix <= previous.length, "a value shares more than the one before it has");
            if (prefix + length > previous.length) {
                previous = Arrays.copyOf(previous, prefix + length);
            }
            System.arraycopy(input.bytes(), start, previous, prefix, length);
            appender.appendBytes(previous, 0, prefix + length);
        }
    }

    /**
     * The entries of a dictionary page.
     *
     * @param numbers each entry, or for entries of bytes where each starts in {@code bytes}
     * @param lengths empty unless the entries are bytes
     */
    record Dictionary(long[] numbers, byte[] bytes, int[] lengths) {
        static Dictionary read(SchemaElement element, int count, ByteInput page) {
            checkState(count >= 0 && count <= page.remaining(), "a dictionary claims too many entries");
            int width = LeafTypes.width(element);
            long[] numbers = new long[count];
            if (!LeafTypes.isStoredAsBytes(element)) {
                page.readFixed(numbers, 0, count, width);
                return new Dictionary(numbers, new byte[0], new int[0]);
            }
            int[] lengths = new int[count];
            for (int id = 0; id < count; id++) {
                lengths[id] = width == 0 ? page.readInt() : width;
                numbers[id] = page.skip(lengths[id]);
            }
            return new Dictionary(numbers, page.bytes(), lengths);
        }

        int longestEntry() {
            return Arrays.stream(lengths).max().orElse(0);
        }
    }
}
