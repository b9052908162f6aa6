package io.alluvium.internal.it.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Folders for what outlives a test. They lie under {@code target}, where a failure can be looked into. */
final class Scratch {
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private Scratch() {}

    static Path folder(String name) {
        try {
            return Files.createTempDirectory(Files.createDirectories(Path.of("target", "scratch")), name + "-")
                    .toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
