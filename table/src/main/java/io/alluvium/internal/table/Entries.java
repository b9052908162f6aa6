package io.alluvium.internal.table;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.alluvium.internal.deltalog.LogEntry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of the log, newest first, for as long as the log holds it. The further a caller reads, the more entries are
 * fetched ahead at once: a short look reads nothing in vain, and a long one does not wait for each request in turn.
 */
final class Entries extends AbstractIterator<LogEntry> {
    private static final int MOST_AHEAD = 16;
    private static final int TAKEN_PER_ONE_AHEAD = 4;
    private static final ExecutorService READERS = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("alluvium-log-%d")
            .build());

    private final Table table;
    private final long oldest;
    private final Deque<Future<Optional<LogEntry>>> ahead = new ArrayDeque<>();
    private long next;
    private long taken;

    Entries(Table table, long newest, long oldest) {
        this.table = table;
        this.oldest = Math.max(0, oldest);
        next = newest;
    }

    @Override
    protected @Nullable LogEntry computeNext() {
        long wanted = Math.min(MOST_AHEAD, taken++ / TAKEN_PER_ONE_AHEAD);
        while (ahead.size() < wanted && next >= oldest) {
            long version = next--;
            ahead.add(READERS.submit(() -> table.entry(version)));
        }
        Optional<LogEntry> entry = !ahead.isEmpty() ? await() : next >= oldest ? table.entry(next--) : Optional.empty();
        return entry.isPresent() ? entry.get() : endOfData();
    }

    private Optional<LogEntry> await() {
        try {
            return requireNonNull(Futures.getUnchecked(ahead.remove()));
        } catch (UncheckedExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
