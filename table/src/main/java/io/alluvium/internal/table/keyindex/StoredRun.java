package io.alluvium.internal.table.keyindex;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.columnar.encoding.LittleEndian;
import io.alluvium.internal.deltalog.Json;
import io.alluvium.internal.table.Table;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A run that a {@link RunWriter} wrote. It keeps the block indexes and the filters that it has read while the budget has
 * room, at 0.25 and 1.25 bytes an entry. Without the indexes a key costs one more read, and without the filters a read
 * may be in vain. With room to spare it keeps the blocks too, if commits seek keys in most of them.
 */
final class StoredRun implements Run {
    /** A segment's filter takes about as long to read as this many blocks. */
    private static final int KEYS_WORTH_A_FILTER = 4;

    /** Copying this much costs what a call of the system does, so for many keys a segment is read at once. */
    private static final int BYTES_WORTH_A_READ = 6 << 10;

    private static final int BLOCKS = 1;
    private static final int FILTER = 2;
    private static final int INDEX = 3;

    private final String path;
    private final RunBytes bytes;
    private final long salt;
    private final long directoryStart;
    private final long[] directory;
    private final long[] firstPrefixes;
    private final JsonNode description;
    private final Pieces filters;
    private final Pieces indexes;

    /** Only for segments in which so many keys were sought that they were read whole. */
    private final Cached<Window[]> segments;

    private StoredRun(Table table, String path, RunBytes bytes) throws IOException {
        this.path = path;
        this.bytes = bytes;
        long end = bytes.size() - RunWriter.TRAILER_BYTES;
        byte[] trailer = new byte[RunWriter.TRAILER_BYTES];
        if (end >= 0) {
            bytes.read(end, trailer, trailer.length);
        }
        directoryStart = LittleEndian.getLong(trailer, 0);
        long descriptionStart = LittleEndian.getLong(trailer, Long.BYTES);
        salt = LittleEndian.getLong(trailer, 2 * Long.BYTES);
        // The directory and the description take a small part of a large run, and damage must not fill the heap.
        if (LittleEndian.getLong(trailer, 3 * Long.BYTES) != RunWriter.FORMAT
                || directoryStart < Math.max(0, end - (64 << 20))
                || descriptionStart < directoryStart
                || descriptionStart > end) {
            throw new DamagedRunException(path, "does not end as a run of format 1 does");
        }
        Window window = new Window();
        directory = window.words(directoryStart, descriptionStart);
        int length = window.piece(descriptionStart, end);
        description = Json.parse(new String(window.buffer, 0, length, UTF_8));
        firstPrefixes = new long[directory.length / RunWriter.DIRECTORY_WORDS];
        Arrays.setAll(firstPrefixes, segment -> directory[segment * RunWriter.DIRECTORY_WORDS]);
        filters = new Pieces(FILTER, new Cached<>(table.memory(), 0.25));
        indexes = new Pieces(INDEX, new Cached<>(table.memory(), 0));
        segments = new Cached<>(table.memory(), 0.5);
    }

    static StoredRun open(Table table, String path) throws IOException {
        RunBytes bytes = new RunBytes(table, path);
        try {
            StoredRun run = new StoredRun(table, path, bytes);
            bytes.rest();
            return run;
        } catch (IOException | RuntimeException e) {
            bytes.close();
            throw e;
        }
    }

    String path() {
        return path;
    }

    JsonNode description() {
        return description;
    }

    long entries() {
        return description.path("entries").asLong();
    }

    @Override
    public void find(KeyHashes sought, Entry.Visitor found) throws IOException {
        Search search = new Search(sought.sorted(), found);
        EntryBuffer keys = search.keys;
        try {
            int segment = -1;
            for (int from = 0, to = 0; from < keys.size(); from = to) {
                long prefix = Entry.prefix(keys.high(from));
                while (segment + 1 < firstPrefixes.length && firstPrefixes[segment + 1] <= prefix) {
                    segment++;
                }
                long next = segment + 1 < firstPrefixes.length ? firstPrefixes[segment + 1] : Long.MAX_VALUE;
                while (to < keys.size() && Entry.prefix(keys.high(to)) < next) {
                    to++;
                }
                if (segment >= 0) {
                    search.in(segment, from, to);
                }
            }
        } finally {
            bytes.rest();
        }
    }

    @Override
    public Entry.Cursor cursor() {
        return new Scan();
    }

    /** Reads every piece, and so checks it. */
    void check() throws IOException {
        Entry entry = new Entry();
        for (Entry.Cursor cursor = cursor(); cursor.next(entry); ) {
            // Reading is the check.
        }
    }

    @Override
    public void close() {
        filters.cache.close();
        indexes.cache.close();
        segments.close();
        bytes.close();
    }

    private long start(int segment, int part) {
        return directory[segment * RunWriter.DIRECTORY_WORDS + part];
    }

    private long end(int segment, int part) {
        if (part < INDEX) {
            return start(segment, part + 1);
        }
        return segment + 1 < firstPrefixes.length ? start(segment + 1, BLOCKS) : directoryStart;
    }

    /** Some bytes of the run. */
    private final class Window {
        private byte[] buffer = new byte[0];
        private long origin;

        void load(long from, long to) throws IOException {
            int length = Math.toIntExact(to - from);
            if (length > buffer.length) {
                buffer = new byte[buffer.length == 0 ? length : length + length / 4];
            }
            bytes.read(from, buffer, length);
            origin = from;
        }

        /** Checks a piece that is loaded, and returns where in the buffer its content ends. */
        int check(long from, long to) throws DamagedRunException {
            int start = (int) (from - origin);
            int length = (int) (to - from) - RunWriter.CHECKSUM_BYTES;
            if (length < 0
                    || LittleEndian.getInt(buffer, start + length)
                            != RunWriter.checksum(buffer, start, length, salt, from)) {
                throw new DamagedRunException(path, "fails a checksum at byte " + from);
            }
            return start + length;
        }

        /** Loads one piece alone, and returns the length of its content. */
        int piece(long from, long to) throws IOException {
            load(from, to);
            return check(from, to);
        }

        long[] words(long from, long to) throws IOException {
            load(from, to);
            return loadedWords(from, to);
        }

        long[] loadedWords(long from, long to) throws DamagedRunException {
            int start = (int) (from - origin);
            long[] words = new long[(check(from, to) - start) / Long.BYTES];
            ByteBuffer.wrap(buffer)
                    .position(start)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asLongBuffer()
                    .get(words);
            return words;
        }
    }

    /** The filters, or the indexes, of all segments. Memory is borrowed for them all, and each is read when needed. */
    private final class Pieces {
        private final int part;
        private final Cached<long[][]> cache;
        private final long total;

        Pieces(int part, Cached<long[][]> cache) {
            this.part = part;
            this.cache = cache;
            total = IntStream.range(0, firstPrefixes.length)
                    .mapToLong(segment -> end(segment, part) - start(segment, part))
                    .sum();
        }

        /** Null if there is no room. */
        long @Nullable [][] kept() {
            if (cache.get() == null && cache.hasRoomFor(total)) {
                cache.offer(new long[firstPrefixes.length][], total);
            }
            return cache.get();
        }

        long[] of(int segment, long @Nullable [][] kept, Window window) throws IOException {
            long[] words = kept == null ? null : kept[segment];
            if (words == null) {
                words = window.words(start(segment, part), end(segment, part));
                if (kept != null) {
                    kept[segment] = words;
                }
            }
            return words;
        }
    }

    private final class Search {
        private final EntryBuffer keys;
        private final Entry.Visitor found;
        private final long @Nullable [][] keptIndexes = indexes.kept();
        private final long @Nullable [][] keptFilters = filters.kept();
        private final Window window = new Window();
        private final Entry entry = new Entry();
        private boolean mayKeep = true;

        Search(EntryBuffer keys, Entry.Visitor found) {
            this.keys = keys;
            this.found = found;
        }

        void in(int segment, int from, int to) throws IOException {
            boolean filtered = keptFilters != null || to - from >= KEYS_WORTH_A_FILTER;
            long[] filter = filtered ? filters.of(segment, keptFilters, window) : null;
            int[] sought = new int[to - from];
            int count = 0;
            for (int key = from; key < to; key++) {
                sought[count] = key;
                count += filter == null || HashFilter.mayContain(filter, keys.low(key)) ? 1 : 0;
            }
            if (count > 0) {
                inBlocks(segment, sought, count);
            }
        }

        private void inBlocks(int segment, int[] sought, int count) throws IOException {
            long[] blocks = indexes.of(segment, keptIndexes, window);
            long start = start(segment, BLOCKS);
            Window whole = whole(segment, (long) count * BYTES_WORTH_A_READ >= end(segment, BLOCKS) - start);
            Window source = whole == null ? window : whole;
            int checked = -1;
            int first = 0;
            int last = 0;
            for (int index = 0; index < count; index++) {
                // No block ends at the highest offset, so this is never found, and stands behind its block.
                int block = -Arrays.binarySearch(blocks, keys.high(sought[index]) | 0xFFFF_FFFFL) - 2;
                if (block != checked) {
                    long from = start + (block == 0 ? 0 : (int) blocks[block - 1]);
                    long to = start + (int) blocks[block];
                    if (whole == null) {
                        window.load(from, to);
                    }
                    first = (int) (from - source.origin);
                    last = source.check(from, to);
                    checked = block;
                }
                inBlock(sought[index], source.buffer, first, last);
            }
        }

        /** All blocks of a segment, or null if they are neither kept nor worth reading. */
        private @Nullable Window whole(int segment, boolean worthReading) throws IOException {
            if (worthReading && mayKeep && segments.get() == null) {
                mayKeep = segments.offer(new Window[firstPrefixes.length], directoryStart);
            }
            Window[] kept = segments.get();
            Window whole = kept == null ? null : kept[segment];
            if (whole == null && worthReading) {
                whole = kept == null ? window : new Window();
                whole.load(start(segment, BLOCKS), end(segment, BLOCKS));
                if (kept != null) {
                    kept[segment] = whole;
                }
            }
            return whole;
        }

        private void inBlock(int key, byte[] block, int from, int to) throws IOException {
            long high = keys.high(key);
            for (int position = from; position < to && LittleEndian.getLong(block, position) <= high; ) {
                position = entry.read(block, position);
                if (entry.high == high && entry.low == keys.low(key)) {
                    found.visit((int) keys.tag(key), entry);
                }
            }
        }
    }

    private final class Scan implements Entry.Cursor {
        private final Window window = new Window();
        private int nextSegment;
        private long[] blocks = new long[0];
        private int nextBlock;
        private int position;
        private int blockEnd;

        @Override
        public boolean next(Entry target) throws IOException {
            if (position == blockEnd && !startBlock()) {
                bytes.rest();
                return false;
            }
            position = target.read(window.buffer, position);
            return true;
        }

        private boolean startBlock() throws IOException {
            if (nextBlock == blocks.length) {
                if (nextSegment == firstPrefixes.length) {
                    return false;
                }
                window.load(start(nextSegment, BLOCKS), end(nextSegment, INDEX));
                window.check(start(nextSegment, FILTER), end(nextSegment, FILTER));
                blocks = window.loadedWords(start(nextSegment, INDEX), end(nextSegment, INDEX));
                nextSegment++;
                nextBlock = 0;
            }
            position = nextBlock == 0 ? 0 : (int) blocks[nextBlock - 1];
            blockEnd = window.check(window.origin + position, window.origin + (int) blocks[nextBlock++]);
            return true;
        }
    }
}
