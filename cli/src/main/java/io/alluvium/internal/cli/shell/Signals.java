package io.alluvium.internal.cli.shell;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/**
 * Catches Ctrl-C and SIGTERM before the JVM begins to shut down. A shutdown hook would be too late: Flink's own hooks
 * run beside it and take away what the last commit needs.
 */
final class Signals {
    private Signals() {}

    /** By reflection, because naming {@code sun.misc.Signal} draws a compiler warning that cannot be suppressed. */
    static void onStop(Runnable action) {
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
