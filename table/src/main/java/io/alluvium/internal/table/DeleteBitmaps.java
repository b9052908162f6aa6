package io.alluvium.internal.table;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.Hashing;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.DeletionVector;
import io.alluvium.internal.errors.AlluviumException;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.parquet.io.SeekableInputStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads and writes delete bitmaps as Delta's deletion vectors. A bitmap holds positions of rows within a file. Delta's
 * has 64 bits, in buckets of 32; a file with rows past the first bucket is not supported.
 */
public final class DeleteBitmaps {
    private static final int FILE_VERSION = 1;
    private static final int MAGIC = 1681511377;
    private static final int HEADER_BYTES = Integer.BYTES + Long.BYTES + Integer.BYTES;
    private static final long CACHE_BYTES = 32 << 20;

    private final Table table;
    private final Cache<DeletionVector, RoaringBitmap> cache = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(CACHE_BYTES)
            .weigher((DeletionVector vector, RoaringBitmap bitmap) -> vector.sizeInBytes() + 256)
            .build();

    DeleteBitmaps(Table table) {
        this.table = table;
    }

    /** The deleted rows of a file. The bitmap is shared, so clone it before changing it. */
    public RoaringBitmap read(DataFile file) {
        DeletionVector vector = file.deletionVector();
        if (vector == null) {
            return new RoaringBitmap();
        }
        RoaringBitmap bitmap = cache.getIfPresent(vector);
        if (bitmap == null) {
            try {
                bitmap = decode(file, bytes(file, vector));
            } catch (NoSuchFileException | EOFException e) {
                throw damaged(file, "is missing or cut short");
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot read the deletion vector of " + file.path() + ": " + e, e);
            }
            if (bitmap.getLongCardinality() != vector.cardinality()) {
                throw damaged(file, "marks " + bitmap.getLongCardinality() + " rows, not " + vector.cardinality());
            }
            cache.put(vector, bitmap);
        }
        return bitmap;
    }

    /**
     * Stores the bitmaps in one new file.
     *
     * @param bitmaps all deleted rows of each file, those deleted earlier too; not to be changed afterwards
     * @return the files with their new deletion vectors, for the caller to add
     */
    public List<DataFile> write(Map<DataFile, RoaringBitmap> bitmaps, OwnedFiles owner) {
        if (bitmaps.isEmpty()) {
            return List.of();
        }
        UUID id = FileNames.newId(table.clock());
        owner.add(DeletionVector.fileName(id));
        List<DataFile> files = new ArrayList<>();
        try (DataOutputStream out = new DataOutputStream(table.storage().create(DeletionVector.fileName(id)))) {
            out.write(FILE_VERSION);
            for (Map.Entry<DataFile, RoaringBitmap> entry : bitmaps.entrySet()) {
                byte[] bytes = encode(entry.getValue());
                DeletionVector vector = DeletionVector.inFile(
                        id, out.size(), bytes.length, entry.getValue().getLongCardinality());
                out.writeInt(bytes.length);
                out.write(bytes);
                out.writeInt(checksum(bytes, 0, bytes.length));
                cache.put(vector, entry.getValue());
                files.add(entry.getKey().withDeletionVector(vector));
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write a deletion vector to " + table.location() + ": " + e, e);
        }
        return files;
    }

    private ByteBuffer bytes(DataFile file, DeletionVector vector) throws IOException {
        Optional<String> path = vector.storagePath();
        if (path.isEmpty()) {
            return vector.inlineBytes();
        }
        int size = vector.sizeInBytes();
        ByteBuffer framed = ByteBuffer.allocate(Integer.BYTES + size + Integer.BYTES);
        try (SeekableInputStream in = table.storage().open(path.get()).newStream()) {
            in.seek(Objects.requireNonNullElse(vector.offset(), 1));
            in.readFully(framed.array());
        }
        if (framed.getInt(0) != size
                || framed.getInt(Integer.BYTES + size) != checksum(framed.array(), Integer.BYTES, size)) {
            throw damaged(file, "fails its checksum");
        }
        return framed.slice(Integer.BYTES, size);
    }

    private RoaringBitmap decode(DataFile file, ByteBuffer bytes) throws IOException {
        RoaringBitmap bitmap = new RoaringBitmap();
        long buckets = bytes.order(LITTLE_ENDIAN).getInt() == MAGIC ? bytes.getLong() : -1;
        if (buckets == 1 && bytes.getInt() == 0) {
            bitmap.deserialize(bytes.slice());
        } else if (buckets != 0) {
            throw damaged(file, "has a layout that is not supported");
        }
        return bitmap;
    }

    private static byte[] encode(RoaringBitmap bitmap) {
        bitmap.runOptimize();
        ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + bitmap.serializedSizeInBytes());
        bitmap.serialize(bytes.order(LITTLE_ENDIAN).putInt(MAGIC).putLong(1).putInt(0));
        return bytes.array();
    }

    private static int checksum(byte[] bytes, int from, int length) {
        return Hashing.crc32().hashBytes(bytes, from, length).asInt();
    }

    private AlluviumException damaged(DataFile file, String fault) {
        return new AlluviumException("The deletion vector of " + table.location() + "/" + file.id() + " " + fault
                + ". Restore it from a backup, or restore the table to an earlier version.");
    }
}
