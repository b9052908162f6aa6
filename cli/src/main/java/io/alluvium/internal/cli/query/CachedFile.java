package io.alluvium.internal.cli.query;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.TableSnapshot;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** A remote data file, read in blocks through the cache. Storage is not asked at all while the cache has the blocks. */
record CachedFile(TableSnapshot snapshot, DataFile file, BlockCache cache) implements InputFile {
    private static final int BLOCK_BYTES = 1 << 20;

    /** The last block is small, because of many files only the footer is read. */
    private static final int TAIL_BYTES = 64 << 10;

    @Override
    public long getLength() {
        return file.size();
    }

    @Override
    public SeekableInputStream newStream() {
        Blocks blocks = new Blocks();
        return new DelegatingSeekableInputStream(blocks) {
            @Override
            public long getPos() {
                return blocks.position;
            }

            @Override
            public void seek(long position) {
                blocks.position = position;
            }
        };
    }

    @Override
    public String toString() {
        return snapshot.table().location() + "/" + file.id();
    }

    private final class Blocks extends InputStream {
        private long position;
        private long blockStart;
        private byte[] block = new byte[0];
        private @Nullable SeekableInputStream remote;

        @Override
        public int read() throws IOException {
            return load() ? Byte.toUnsignedInt(block[(int) (position++ - blockStart)]) : -1;
        }

        @Override
        public int read(byte[] target, int from, int wanted) throws IOException {
            if (!load()) {
                return -1;
            }
            int count = (int) Math.min(wanted, blockStart + block.length - position);
            System.arraycopy(block, (int) (position - blockStart), target, from, count);
            position += count;
            return count;
        }

        @Override
        public void close() throws IOException {
            if (remote != null) {
                remote.close();
            }
        }

        /** Makes the block at hand the one with the position, unless that is past the end. */
        private boolean load() throws IOException {
            if (position < file.size() && (position < blockStart || position >= blockStart + block.length)) {
                long tail = Math.max(0, file.size() - TAIL_BYTES);
                long start = position >= tail ? tail : position - position % BLOCK_BYTES;
                long end = position >= tail ? file.size() : Math.min(tail, start + BLOCK_BYTES);
                block = fetch(start, (int) (end - start));
                blockStart = start;
            }
            return position < file.size();
        }

        private byte[] fetch(long start, int length) throws IOException {
            // A table that is made again in the same place has another id.
            String key = "%s %s %d %d %d %d"
                    .formatted(
                            snapshot.tableId(), CachedFile.this, file.size(), file.modificationTime(), start, length);
            Optional<byte[]> cached = cache.get(key);
            if (cached.isPresent()) {
                return cached.get();
            }
            if (remote == null) {
                remote = snapshot.table().storage().open(file.storagePath()).newStream();
            }
            byte[] bytes = new byte[length];
            remote.seek(start);
            remote.readFully(bytes);
            cache.put(key, bytes);
            return bytes;
        }
    }
}
