package io.alluvium.internal.cli.report;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.cli.shell.Failure;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The outcome of a check that is made again and again, on another thread, for as long as somebody asks. A check that
 * hangs holds up nobody, and an outcome that is overdue is not passed off as the present one. However many ask, checks
 * take a bounded share of the time.
 */
final class Renewed<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Renewed.class);
    private static final Duration SHORTEST_REST = Duration.ofSeconds(1);
    private static final int REST_PER_WORK = 4;
    private static final Duration GRACE = Duration.ofSeconds(5);

    sealed interface Outcome<T> {}

    record Known<T>(T value) implements Outcome<T> {}

    record Failed<T>(String message, Throwable cause) implements Outcome<T> {}

    /** @param waited since the check under way began */
    record Awaited<T>(Duration waited) implements Outcome<T> {
        boolean isLate() {
            return waited.compareTo(GRACE) > 0;
        }
    }

    private final Supplier<T> check;
    private final Executor threads;
    private final Ticker clock;
    private Future<?> running = CompletableFuture.completedFuture(true);
    private @Nullable Outcome<T> last;
    private long started;
    private long ended;
    private Duration work = Duration.ZERO;
    private Duration rest = SHORTEST_REST;

    Renewed(Supplier<T> check, Executor threads, Ticker clock) {
        this.check = check;
        this.threads = threads;
        this.clock = clock;
    }

    /** Starts a check if one is due, and gives it this long to end. */
    Outcome<T> get(Duration patience) throws InterruptedException {
        try {
            start().get(patience.toNanos(), NANOSECONDS);
        } catch (TimeoutException | ExecutionException stillTheLast) {
            // Its age decides whether the last outcome will do.
        }
        return present();
    }

    @CanIgnoreReturnValue
    synchronized Future<?> start() {
        if (running.isDone() && (last == null || since(ended).compareTo(rest) >= 0)) {
            started = clock.read();
            running = CompletableFuture.supplyAsync(this::attempt, threads).thenAccept(this::keep);
        }
        return running;
    }

    private synchronized Outcome<T> present() {
        Duration lifetime = rest.plus(work.multipliedBy(2)).plus(GRACE);
        return last != null && since(ended).compareTo(lifetime) <= 0 ? last : new Awaited<>(since(started));
    }

    private Outcome<T> attempt() {
        try {
            return new Known<>(check.get());
        } catch (RuntimeException | Error e) {
            return new Failed<>(Failure.describe(e), e);
        }
    }

    private synchronized void keep(Outcome<T> outcome) {
        if (outcome instanceof Failed<T> failed && !(last instanceof Failed)) {
            LOG.warn("A check for the page failed", failed.cause);
        }
        // A first check also loads classes, and one that follows a fault may have waited it out.
        boolean typical = last instanceof Known && outcome instanceof Known;
        Duration before = work;
        work = since(started);
        rest = typical
                ? Comparators.max(SHORTEST_REST, Comparators.min(before, work).multipliedBy(REST_PER_WORK))
                : SHORTEST_REST;
        ended = clock.read();
        last = outcome;
    }

    private Duration since(long time) {
        return Duration.ofNanos(clock.read() - time);
    }
}
