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

/** Threads whose results and failures reach the caller in the order of the work, and of which none outlives {@link #close}. */
final class Workers<T> implements AutoCloseable {
    private final ExecutorService threads;
    private final Deque<Future<T>> underWay = new ArrayDeque<>();

    @FunctionalInterface
    interface Receiver<T> {
        void accept(T result) throws InterruptedException;
    }

    Workers(String name, int count) {
        threads = Executors.newFixedThreadPool(
                count,
                new ThreadFactoryBuilder()
                        .setNameFormat(name + "-%d")
                        .setDaemon(true)
                        .build());
    }

    void submit(Supplier<T> work) {
        underWay.add(threads.submit(work::get));
    }

    void awaitAllBut(int count, Receiver<T> receiver) throws InterruptedException {
        try {
            while (underWay.size() > count) {
                receiver.accept(underWay.remove().get());
            }
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(Objects.requireNonNullElse(e.getCause(), e));
            throw new IllegalStateException(e);
        }
    }

    /** Lets the work that has been submitted finish, so that whatever files it writes are known. */
    @Override
    public void close() {
        threads.shutdown();
        Uninterruptibles.awaitTerminationUninterruptibly(threads);
    }
}
