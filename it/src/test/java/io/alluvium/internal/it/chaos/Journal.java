package io.alluvium.internal.it.chaos;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.google.common.base.Throwables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** What a round leaves unless it passes. It is written as things happen, so it outlasts a JVM that dies. */
record Journal(Path folder) {
    interface Play {
        void run(Journal journal) throws Exception;
    }

    /**
     * Plays a round in a new folder. A failure names the round, how to repeat it and that folder, which is kept.
     *
     * @param repeat the properties that choose this round
     */
    static void keep(Path parent, String round, String repeat, Play play) throws IOException {
        Journal journal = new Journal(Files.createTempDirectory(Files.createDirectories(parent), "round-")
                .toAbsolutePath());
        String heading = "The round of " + round + " (repeat it with " + repeat + ")";
        journal.note(heading + " starts.");
        try {
            play.run(journal);
        } catch (Exception | AssertionError e) {
            journal.note("It failed: " + Throwables.getStackTraceAsString(e));
            throw new AssertionError(heading + " failed. See " + journal.file() + ". " + e, e);
        }
        MoreFiles.deleteRecursively(journal.folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    void note(String event) {
        try {
            Files.writeString(file(), Instant.now() + " " + event + "\n", CREATE, APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Path file() {
        return folder.resolve("journal.txt");
    }
}
