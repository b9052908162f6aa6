package io.alluvium.internal.bench.ingest;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;

import io.alluvium.internal.bench.frame.Feeder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Sends messages at a steady rate, and notes how long each takes to become readable. They go round the partitions, so
 * the n-th is taken to be readable once n are.
 */
final class Trickle {
    static final int ROWS_PER_SECOND = 1000;

    private static final Duration TICK = Duration.ofMillis(10);

    private final Feeder feeder;
    private final ReadableRows readable;
    private final BooleanSupplier abandoned;
    private final List<byte[]> messages;
    private final long[] sentAt;
    private final double[] seconds;
    private int sent;
    private int seen;

    Trickle(Feeder feeder, List<byte[]> messages, ReadableRows readable, BooleanSupplier abandoned) {
        this.feeder = feeder;
        this.messages = messages;
        this.readable = readable;
        this.abandoned = abandoned;
        sentAt = new long[messages.size()];
        seconds = new double[messages.size()];
    }

    /** Returns each message's seconds. The first is sent alone, and waits for the contender to start. */
    double[] run() throws IOException {
        while (seen == 0) {
            tick(1);
        }
        long start = System.nanoTime();
        while (seen < messages.size()) {
            tick((int) Math.min(messages.size(), (System.nanoTime() - start) * ROWS_PER_SECOND / 1_000_000_000));
        }
        return seconds;
    }

    private void tick(int due) throws IOException {
        checkState(!abandoned.getAsBoolean(), "The contender has ended");
        for (; sent < due; sent++) {
            sentAt[sent] = System.nanoTime();
            feeder.send(sent, messages.get(sent));
        }
        feeder.flush();
        sleepUninterruptibly(TICK);
        for (long rows = Math.min(sent, readable.now()); seen < rows; seen++) {
            seconds[seen] = (System.nanoTime() - sentAt[seen]) / 1e9;
        }
    }
}
