package io.alluvium.internal.sink;

import com.google.common.base.Throwables;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.ThrowingRunnable;

/** Tells the failures that a restart may cure from those that it cannot. */
public final class Failures {
    private Failures() {}

    /** Runs the work of an operator, so that an {@link AlluviumException} ends the job and anything else restarts it. */
    public static <E extends Exception> void endJobIfFinal(ThrowingRunnable<E> work) throws E {
        try {
            work.run();
        } catch (RuntimeException e) {
            throw forFlink(e);
        }
    }

    public static RuntimeException forFlink(RuntimeException failure) {
        return isFinal(failure) ? new SuppressRestartsException(failure) : failure;
    }

    public static boolean isFinal(Throwable failure) {
        return ExceptionUtils.findThrowable(failure, AlluviumException.class).isPresent();
    }

    /** Flink wraps all kinds of failure in an {@code IOException}, so only our own wrapper and the root count. */
    public static boolean isInputOutput(Throwable failure) {
        return ExceptionUtils.findThrowable(failure, UncheckedIOException.class).isPresent()
                || Throwables.getRootCause(failure) instanceof IOException;
    }

    /** The cause of a restart, without the layers that Flink wraps around it. */
    public static String describe(Throwable failure) {
        return ExceptionUtils.findThrowable(failure, UncheckedIOException.class)
                .map(Throwable::getMessage)
                .orElseGet(() -> Throwables.getRootCause(failure).toString());
    }
}
