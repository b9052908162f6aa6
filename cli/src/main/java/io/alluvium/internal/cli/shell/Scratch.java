package io.alluvium.internal.cli.shell;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** A temporary folder that belongs to one command. */
public record Scratch(Path folder) implements Closeable {
    public static Scratch of(String command) throws IOException {
        return new Scratch(
                Files.createTempDirectory("alluvium-" + command + "-").toAbsolutePath());
    }

    /** A name that nothing has yet. */
    public Path newFile(String suffix) {
        return folder.resolve(UUID.randomUUID() + suffix);
    }

    @Override
    public void close() throws IOException {
        MoreFiles.deleteRecursively(folder, ALLOW_INSECURE);
    }
}
