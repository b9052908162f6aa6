package io.alluvium.internal.cli.shell;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.alluvium.internal.text.Text;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/**
 * Rows, rate and lag of long work. A terminal gets one line that is redrawn; anything else gets a plain line now and
 * then, and none while nothing changes. Updates are cheap, and may come from any thread.
 */
public final class ProgressLine implements AutoCloseable {
    private static final Duration REDRAW_INTERVAL = Duration.ofMillis(250);
    private static final Duration PLAIN_INTERVAL = Duration.ofSeconds(10);
    private static final Duration RATE_WINDOW = Duration.ofSeconds(10);

    /** A line that wraps cannot be redrawn. */
    private static final int MAX_WIDTH = 79;

    private record Sample(long nanos, long rows) {}

    private final String label;
    private final Terminal terminal;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor(
            new ThreadFactoryBuilder().setNameFormat("progress").setDaemon(true).build());
    private final Future<?> ticks;
    private long rows;
    private OptionalLong lag = OptionalLong.empty();
    private String lastPrinted = "";

    ProgressLine(String label, Terminal terminal) {
        this.label = label;
        this.terminal = terminal;
        samples.add(new Sample(System.nanoTime(), 0));
        long interval = (terminal.isInteractive() ? REDRAW_INTERVAL : PLAIN_INTERVAL).toMillis();
        ticks = clock.scheduleWithFixedDelay(() -> show(System.nanoTime()), interval, interval, MILLISECONDS);
    }

    public synchronized void add(long moreRows) {
        rows += moreRows;
    }

    /** Sets the rows so far. */
    public synchronized void update(long totalRows) {
        rows = totalRows;
    }

    /** Sets the rows so far, and the messages that are not in the table yet. */
    public synchronized void update(long totalRows, long messages) {
        rows = totalRows;
        lag = OptionalLong.of(messages);
    }

    synchronized void show(long now) {
        if (clock.isShutdown()) {
            return;
        }
        String detail = lag.isPresent() ? ", lag " + Text.count(lag.getAsLong()) : "";
        String line = label + ": " + Text.count(rows) + " rows, " + Text.count(rate(now)) + " rows/s" + detail;
        if (terminal.isInteractive()) {
            terminal.showStatus(line.substring(0, Math.min(line.length(), MAX_WIDTH)));
        } else if (!lastPrinted.equals(rows + detail)) {
            lastPrinted = rows + detail;
            terminal.notice(line);
        }
    }

    private long rate(long now) {
        while (samples.size() > 1 && now - samples.getFirst().nanos() > RATE_WINDOW.toNanos()) {
            samples.removeFirst();
        }
        Sample oldest = samples.getFirst();
        samples.add(new Sample(now, rows));
        return Math.round(Math.max(0, rows - oldest.rows()) * 1e9 / Math.max(1, now - oldest.nanos()));
    }

    @Override
    public synchronized void close() {
        ticks.cancel(false);
        clock.shutdown();
        terminal.eraseStatus();
    }
}
