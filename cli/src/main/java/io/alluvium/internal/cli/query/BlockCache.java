package io.alluvium.internal.cli.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import io.alluvium.internal.cli.shell.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Blocks of remote files on local disk, of which the least recently used go first. Processes share it without locks: a
 * block never changes, appears by a rename and ends in a checksum, and one that is gone or damaged is fetched again.
 */
final class BlockCache implements AutoCloseable {
    /** Only this folder is ever cleaned, so the user's may hold other things. A new format gets a new one. */
    private static final String FOLDER = "blocks-v1";

    /** The cache is trimmed each time that this share of its size has been added. */
    private static final int TRIMS_PER_FILL = 8;

    private final Path folder;
    private final long maxBytes;
    private final Consumer<String> warnings;
    private final AtomicLong added = new AtomicLong();
    private final AtomicBoolean used = new AtomicBoolean();
    private final AtomicBoolean unwritable = new AtomicBoolean();

    private record Entry(File file, long bytes, long lastUse) {}

    BlockCache(Path folder, long maxBytes, Consumer<String> warnings) {
        this.folder = folder.resolve(FOLDER);
        this.maxBytes = maxBytes;
        this.warnings = warnings;
    }

    Optional<byte[]> get(String key) {
        used.set(true);
        try {
            Path path = pathOf(key);
            byte[] stored = Files.readAllBytes(path);
            Files.setLastModifiedTime(path, FileTime.from(Instant.now()));
            byte[] block = Arrays.copyOf(stored, Math.max(0, stored.length - Integer.BYTES));
            return Arrays.equals(stored, withChecksum(block)) ? Optional.of(block) : Optional.empty();
        } catch (IOException absent) {
            return Optional.empty();
        }
    }

    void put(String key, byte[] block) {
        if (block.length > maxBytes || unwritable.get()) {
            return;
        }
        try {
            // The blocks are the table's data, which other users of this machine may have no right to.
            PrivateFiles.createFolder(folder);
            PrivateFiles.restrict(folder);
            Path aside = Files.createTempFile(folder, null, null);
            Files.move(Files.write(aside, withChecksum(block)), pathOf(key), ATOMIC_MOVE);
        } catch (NoSuchFileException evictedAlready) {
            return;
        } catch (IOException e) {
            if (!unwritable.getAndSet(true)) {
                warnings.accept("Cannot write to the cache in " + folder + " (" + e.getMessage()
                        + "), so the query goes on without it. --cache-dir names another folder.");
            }
        }
        if (added.addAndGet(block.length) > maxBytes / TRIMS_PER_FILL) {
            added.set(0);
            trim();
        }
    }

    @Override
    public void close() {
        if (used.get()) {
            trim();
        }
    }

    /** With {@code File}, which takes it calmly when another process has just deleted one. */
    private synchronized void trim() {
        List<Entry> newestFirst = Arrays.stream(
                        Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0]))
                .map(file -> new Entry(file, file.length(), file.lastModified()))
                .sorted(Comparator.comparingLong(Entry::lastUse).reversed())
                .toList();
        long bytes = 0;
        for (Entry entry : newestFirst) {
            bytes += entry.bytes;
            if (bytes > maxBytes) {
                entry.file.delete();
            }
        }
    }

    private Path pathOf(String key) {
        return folder.resolve(Hashing.sha256().hashString(key, UTF_8).toString());
    }

    private static byte[] withChecksum(byte[] block) {
        return Bytes.concat(block, Hashing.crc32c().hashBytes(block).asBytes());
    }
}
