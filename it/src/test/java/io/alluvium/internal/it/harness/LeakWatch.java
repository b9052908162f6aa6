package io.alluvium.internal.it.harness;

import static java.util.stream.Collectors.toMap;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Counts the class loaders of jobs in each process of a cluster. A thread, a shutdown hook or a JMX bean that a job
 * leaves behind holds its loader, and with it some 50 MB of classes, so that a few submissions end the process.
 */
public final class LeakWatch {
    private static final String LOADER = "org.apache.flink.util.ChildFirstClassLoader";

    private final FlinkCluster cluster;
    private final Map<Child, Integer> before;

    public LeakWatch(FlinkCluster cluster) {
        this.cluster = cluster;
        before = processes().collect(toMap(process -> process, LeakWatch::loaders));
    }

    /** Gives idle threads the time to end. */
    public void assertNone() {
        for (Child process : processes().toList()) {
            try {
                await().atMost(Duration.ofSeconds(90))
                        .pollDelay(Duration.ZERO)
                        .pollInterval(Duration.ofSeconds(2))
                        .pollInSameThread()
                        .dontCatchUncaughtExceptions()
                        .until(() -> loaders(process), count -> count <= before.getOrDefault(process, 0));
            } catch (ConditionTimeoutException e) {
                Path dump = Scratch.folder("leak").resolve("heap.hprof");
                jcmd(process, "GC.heap_dump", dump);
                throw new AssertionError("Jobs have left class loaders behind. " + dump + " shows what holds them.", e);
            }
        }
    }

    private Stream<Child> processes() {
        return Stream.concat(Stream.of(cluster.jobManager()), cluster.taskManagers().values().stream());
    }

    /** The histogram follows a full collection. A line has the rank, the instances, their bytes and the class. */
    private static int loaders(Child process) {
        return jcmd(process, "GC.class_histogram")
                .lines()
                .map(Splitter.on(' ').omitEmptyStrings()::splitToList)
                .filter(line -> line.contains(LOADER))
                .mapToInt(line -> Integer.parseInt(line.get(1)))
                .sum();
    }

    private static String jcmd(Child process, Object... command) {
        return Child.program(Map.of(), Path.of(Scratch.JAVA).resolveSibling("jcmd"), process.pid(), List.of(command))
                .finish()
                .succeeded()
                .out();
    }
}
