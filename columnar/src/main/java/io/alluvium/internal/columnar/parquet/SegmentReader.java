package io.alluvium.internal.columnar.parquet;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.alluvium.internal.columnar.encoding.ByteInput;
import io.alluvium.internal.columnar.encoding.HybridDecoder;
import io.alluvium.internal.columnar.encoding.HybridEncoder;
import io.alluvium.internal.columnar.parquet.PageValues.Dictionary;
import io.alluvium.internal.columnar.vector.Vector;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.apache.parquet.format.ColumnMetaData;
import org.jspecify.annotations.Nullable;

/** Reads one segment into its vector, some rows at a time, and keeps their levels for the structs and lists above. */
final class SegmentReader {
    private final SchemaNode leaf;
    private final Vector vector;
    private final int slotDefinition;
    private final PageReader pages;
    private final PageValues values;
    private final long decodedBytes;
    private final long[] scratch = new long[PageValues.STEP];
    private final LevelBuffer repetitions;
    private final LevelBuffer definitions;
    private PageReader.@Nullable Page page;
    private @Nullable IntConsumer decoder;
    private int pagePosition;
    private int pageEntries;
    private int entries;

    /** @param slotDefinition the least definition level at which the vector has a slot */
    SegmentReader(FileSource file, SchemaNode leaf, ColumnMetaData segment, Vector vector, int slotDefinition)
            throws IOException {
        this.leaf = leaf;
        this.vector = vector;
        this.slotDefinition = slotDefinition;
        repetitions = new LevelBuffer(leaf.repetition());
        definitions = new LevelBuffer(leaf.definition());
        pages = new PageReader(file, leaf, segment);
        Dictionary dictionary = pages.readDictionary();
        values = new PageValues(leaf.element(), dictionary, new ValueAppender(leaf, vector));
        long perValue = Long.BYTES + (dictionary == null ? 0L : dictionary.longestEntry());
        decodedBytes = segment.getTotal_uncompressed_size() + segment.getNum_values() * perValue;
    }

    /** A generous guess at what the whole segment takes in a vector. */
    long decodedBytes() {
        return decodedBytes;
    }

    /** The number of levels of the rows last read. */
    int entries() {
        return entries;
    }

    int repetition(int entry) {
        return leaf.repetition() == 0 ? 0 : Byte.toUnsignedInt(repetitions.batch[entry]);
    }

    int definition(int entry) {
        return Byte.toUnsignedInt(definitions.batch[entry]);
    }

    void read(int rows) throws IOException {
        entries = 0;
        int rowsLeft = rows;
        boolean flat = leaf.repetition() == 0;
        // A row with lists may go on in the next page, so only the start of another row ends it.
        while ((rowsLeft > 0 || !flat) && (pagePosition < pageEntries || nextPage())) {
            int end = pagePosition;
            if (flat) {
                end += Math.min(rowsLeft, pageEntries - pagePosition);
                rowsLeft -= end - pagePosition;
            } else {
                for (; end < pageEntries && (rowsLeft > 0 || repetitions.page[end] != 0); end++) {
                    rowsLeft -= repetitions.page[end] == 0 ? 1 : 0;
                }
                repetitions.keep(end);
            }
            take(end);
            if (end < pageEntries) {
                break;
            }
        }
        checkState(rowsLeft == 0, "column %s has fewer rows than its rowgroup", leaf.dottedPath());
    }

    private boolean nextPage() throws IOException {
        page = pages.next();
        if (page == null) {
            return false;
        }
        pagePosition = 0;
        pageEntries = page.entries();
        decoder = null;
        if (leaf.repetition() > 0) {
            repetitions.decode(page.repetitions());
        }
        definitions.decode(page.definitions());
        return true;
    }

    /** Appends the page's entries up to {@code end}, a run of one definition level at a time. */
    private void take(int end) {
        definitions.keep(end);
        entries += end - pagePosition;
        byte[] levels = definitions.page;
        while (pagePosition < end) {
            int length = 1 + runAfter(levels, pagePosition, Math.min(end, pagePosition + PageValues.STEP));
            int level = Byte.toUnsignedInt(levels[pagePosition]);
            if (level == leaf.definition()) {
                decoder().accept(length);
            } else if (level >= slotDefinition) {
                vector.appendNulls(length);
            }
            pagePosition += length;
        }
    }

    /** How many levels equal to the one at {@code from} follow it. */
    private static int runAfter(byte[] levels, int from, int to) {
        int differing = Arrays.mismatch(levels, from, to - 1, levels, from + 1, to);
        return differing < 0 ? to - from - 1 : differing;
    }

    /** Made for the first value, since a page of nulls may lack even its encoding's header. */
    private IntConsumer decoder() {
        if (decoder == null) {
            decoder = values.decoder(requireNonNull(page));
        }
        return decoder;
    }

    /** The levels of one kind: all of the current page, and those of the rows being read. */
    private final class LevelBuffer {
        private final int max;
        private byte[] page = new byte[0];
        private byte[] batch = new byte[0];

        LevelBuffer(int max) {
            this.max = max;
        }

        void decode(ByteInput input) {
            if (page.length < pageEntries) {
                page = new byte[pageEntries];
            }
            HybridDecoder levels = new HybridDecoder(input, HybridEncoder.bitWidth(max));
            for (int from = 0; max > 0 && from < pageEntries; from += scratch.length) {
                int count = Math.min(scratch.length, pageEntries - from);
                levels.read(scratch, 0, count);
                for (int index = 0; index < count; index++) {
                    page[from + index] = (byte) scratch[index];
                }
            }
        }

        void keep(int end) {
            int needed = entries + end - pagePosition;
            if (batch.length < needed) {
                batch = Arrays.copyOf(batch, Math.max(needed, 2 * entries));
            }
            System.arraycopy(page, pagePosition, batch, entries, end - pagePosition);
        }
    }
}
