package io.alluvium.internal.jobs.flink;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.alluvium.internal.sink.Failures;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.flink.runtime.executiongraph.ErrorInfo;

/** Tells the user why an embedded job restarts, and spares them a long series of restarts that cannot help. */
final class Restarts {
    private static final int MAX_REPEATS = 3;

    private final Consumer<String> notices;
    private final Multiset<String> unexpected = HashMultiset.create();
    private long reviewedUpTo;

    Restarts(Consumer<String> notices) {
        this.notices = notices;
    }

    /**
     * @param history oldest first, with those that were reviewed before
     * @throws ExecutionException if a failure that is no I/O error, such as a lack of heap, keeps coming back
     */
    void review(Iterable<? extends ErrorInfo> history) throws ExecutionException {
        for (ErrorInfo failure : history) {
            if (failure.getTimestamp() > reviewedUpTo) {
                reviewedUpTo = failure.getTimestamp();
                review(failure.getException().deserializeError(getClass().getClassLoader()));
            }
        }
    }

    private void review(Throwable failure) throws ExecutionException {
        if (Failures.isFinal(failure)) {
            return;
        }
        String cause = Failures.describe(failure);
        if (!Failures.isInputOutput(failure) && unexpected.add(cause, 1) + 1 >= MAX_REPEATS) {
            throw new ExecutionException(failure);
        }
        notices.accept("Restarting from the last commit. " + cause);
    }
}
