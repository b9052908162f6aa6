package io.alluvium.internal.load;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Threads whose results and failures reach the caller in the order of the work, and of which none outlives {@link #close}. */
final class Workers<T> implements AutoCloseable {
    private final ExecutorService threads;
    private final int backlog;
    private final Receiver<T> receiver;
    private final Deque<Future<T>> underWay = new ArrayDeque<>();
    private @Nullable Throwable failure;

    @FunctionalInterface
    interface Receiver<T> {
        void accept(T result) throws InterruptedException;
    }

    /** @param backlog how much work may be under way before the caller has to wait */
    Workers(String name, int count, int backlog, Receiver<T> receiver) {
        this.backlog = backlog;
        this.receiver = receiver;
        ThreadFactoryBuilder daemons = new ThreadFactoryBuilder().setNameFormat(name + "-%d");
        threads = Executors.newFixedThreadPool(count, daemons.setDaemon(true).build());
    }

    void submit(Supplier<T> work) throws InterruptedException {
        underWay.add(threads.submit(work::get));
        awaitAllBut(backlog);
    }

    /** Once some work or the receiver has failed, nothing more is received, and this throws that failure again. */
    void awaitAllBut(int count) throws InterruptedException {
        try {
            while (failure == null && underWay.size() > count) {
                receiver.accept(underWay.remove().get());
            }
        } catch (ExecutionException e) {
            failure = Objects.requireNonNullElse(e.getCause(), e);
        } catch (RuntimeException e) {
            failure = e;
        }
        if (failure != null) {
            Throwables.throwIfUnchecked(failure);
            throw new IllegalStateException(failure);
        }
    }

    /** Lets the work that has been submitted finish, so that whatever files it writes are known. */
    @Override
    public void close() {
        threads.shutdown();
        Uninterruptibles.awaitTerminationUninterruptibly(threads);
    }
}
