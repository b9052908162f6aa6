package io.alluvium.internal.cli.query;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** A temporary folder that belongs to one query. */
final class Scratch implements Closeable {
    private final Path folder;
    private final AtomicLong files = new AtomicLong();

    Scratch() throws IOException {
        folder = Files.createTempDirectory("alluvium-query-").toAbsolutePath();
    }

    /** A name that nothing has yet. */
    Path newFile() {
        return folder.resolve(files.incrementAndGet() + ".parquet");
    }

    Path spillFolder() {
        return folder.resolve("spill");
    }

    @Override
    public void close() throws IOException {
        MoreFiles.deleteRecursively(folder, ALLOW_INSECURE);
    }
}
