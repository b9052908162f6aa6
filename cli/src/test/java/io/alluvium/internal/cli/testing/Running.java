package io.alluvium.internal.cli.testing;

import static org.awaitility.Awaitility.await;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.Callable;

/** A command that runs beside the test. Closing it ends it. */
public interface Running extends AutoCloseable {
    /** Long enough for a busy machine. A test that passes never waits this long. */
    Duration PATIENCE = Duration.ofMinutes(3);

    /** Standard output so far. */
    String out();

    /** Standard error so far. */
    String err();

    boolean isAlive();

    /** Asks the command to stop, as Ctrl-C does. */
    void interrupt();

    /** Waits for the command's end. */
    Outcome finish();

    @CanIgnoreReturnValue
    default Outcome stop() {
        interrupt();
        return finish();
    }

    /** Waits for a condition, and fails with the command's output if the command ends first. */
    default void until(String what, Callable<Boolean> condition) {
        await(what)
                .atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(200))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .until(() -> {
                    boolean alive = isAlive();
                    boolean met = condition.call();
                    if (!met && !alive) {
                        throw new AssertionError("The command ended before " + what + ": " + finish());
                    }
                    return met;
                });
    }

    default void untilPrinted(String text) {
        until("it prints " + text, () -> out().contains(text) || err().contains(text));
    }

    @Override
    void close();
}
