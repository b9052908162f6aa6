package io.alluvium.internal.cli.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.FileHandler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Sends every library's log to a file, and none of it to the console. Processes that overlap get a file each. */
final class LogFile {
    private static final long MAX_BYTES = 16 << 20;
    private static final int GENERATIONS = 2;

    /** Held because a logger that is collected forgets its level. */
    private static final Logger OURS = Logger.getLogger("io.alluvium");

    private LogFile() {}

    static Path folder() {
        String chosen = System.getenv("ALLUVIUM_LOG_DIR");
        return chosen != null ? Path.of(chosen) : Path.of(System.getProperty("user.home"), ".alluvium", "logs");
    }

    static void open(boolean debug, Terminal terminal) {
        LogManager.getLogManager().reset();
        Logger root = Logger.getLogger("");
        root.setLevel(debug ? Level.INFO : Level.WARNING);
        OURS.setLevel(debug ? Level.FINE : Level.INFO);
        Thread.setDefaultUncaughtExceptionHandler(
                (thread, thrown) -> OURS.log(Level.SEVERE, "Thread " + thread.getName() + " died", thrown));
        System.setProperty("java.util.logging.SimpleFormatter.format", "%1$tFT%1$tT.%1$tL%1$tz %4$s %3$s: %5$s%6$s%n");
        try {
            String folder = Files.createDirectories(folder()).toString().replace("%", "%%");
            FileHandler file = new FileHandler(folder + "/alluvium-%u.%g.log", MAX_BYTES, GENERATIONS, true);
            file.setEncoding("UTF-8");
            file.setFormatter(new SimpleFormatter());
            root.addHandler(file);
        } catch (IOException e) {
            terminal.warn("No log is kept (" + Failure.of(e).message() + "). ALLUVIUM_LOG_DIR names another folder.");
        }
    }
}
