package io.alluvium.internal.bench.soak;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;

import io.alluvium.internal.bench.frame.Feeder;
import io.alluvium.internal.bench.workload.Workload;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Sends a workload at an even rate, with a broken message now and then, and calls back at even steps. */
final class SteadyFeed implements Workload.Sink {
    static final int ROWS_PER_SECOND = 2000;
    static final int ROWS_PER_BAD_MESSAGE = 5000;

    private static final int ROWS_PER_REQUEST = ROWS_PER_SECOND / 4;

    /** An Avro number that never ends. */
    private static final byte[] BROKEN = {(byte) 0xff};

    private final Feeder feeder;
    private final int rowsPerStep;
    private final Runnable atStep;
    private final BooleanSupplier abandoned;
    private long start;
    private int rows;

    SteadyFeed(Feeder feeder, int rowsPerStep, Runnable atStep, BooleanSupplier abandoned) {
        this.feeder = feeder;
        this.rowsPerStep = rowsPerStep;
        this.atStep = atStep;
        this.abandoned = abandoned;
    }

    @Override
    public void send(int group, byte[] value) {
        if (rows++ == 0) {
            start = System.nanoTime();
        }
        feeder.send(rows, value);
        if (rows % ROWS_PER_BAD_MESSAGE == 0) {
            feeder.send(rows / ROWS_PER_BAD_MESSAGE, BROKEN);
        }
        if (rows % ROWS_PER_REQUEST == 0) {
            feeder.flush();
            checkState(!abandoned.getAsBoolean(), "The job has ended");
            sleepUninterruptibly(
                    Duration.ofSeconds(rows).dividedBy(ROWS_PER_SECOND).minusNanos(System.nanoTime() - start));
        }
        if (rows % rowsPerStep == 0) {
            atStep.run();
        }
    }
}
