package io.alluvium.internal.cli.shell;

import com.google.common.base.Stopwatch;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Catches Ctrl-C and SIGTERM before the JVM begins to shut down. A shutdown hook would be too late: Flink's own hooks
 * run beside it and take away what the last commit needs.
 */
final class Signals {
    /** Programs such as {@code timeout} signal both a process and its group, which is one request and not two. */
    private static final Duration ECHO = Duration.ofMillis(500);

    private Signals() {}

    static void onStop(Runnable first, Runnable again) {
        AtomicReference<Stopwatch> sinceFirst = new AtomicReference<>();
        handle(() -> {
            Stopwatch running = sinceFirst.compareAndExchange(null, Stopwatch.createStarted());
            if (running == null) {
                first.run();
            } else if (running.elapsed().compareTo(ECHO) > 0) {
                again.run();
            }
        });
    }

    /** By reflection, because naming {@code sun.misc.Signal} draws a compiler warning that cannot be suppressed. */
    private static void handle(Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Object handler = MethodHandleProxies.asInterfaceInstance(
                    handlerType,
                    MethodHandles.dropArguments(
                            MethodHandles.lookup().bind(action, "run", MethodType.methodType(void.class)), 0, signal));
            for (String name : List.of("INT", "TERM")) {
                signal.getMethod("handle", signal, handlerType)
                        .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This Java lacks the module jdk.unsupported", e);
        }
    }
}
