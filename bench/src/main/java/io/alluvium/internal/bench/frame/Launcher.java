package io.alluvium.internal.bench.frame;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs a contender to its end in a JVM of its own, with the same heap and collector as every other, and measures it. */
public record Launcher(Path folder, String heap, boolean profile, Path program) {
    static final Path ROOT = Path.of(System.getProperty("bench.root", "."));
    static final Path ALLUVIUM = ROOT.resolve("cli/target/launcher/dist/alluvium/bin/alluvium");
    private static final int STOPPED = 143;
    private static final double TICKS_PER_SECOND = 100;

    /** The packages that Spark reaches into. */
    private static final List<String> OPENED = List.of(
            "java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar");

    /** A contender ended with an error. */
    public static final class FailedException extends IOException {
        private static final long serialVersionUID = 1;

        FailedException(String message) {
            super(message);
        }
    }

    public Launcher(Path folder, String heap, boolean profile) {
        this(folder, heap, profile, ALLUVIUM);
    }

    public Launcher withHeap(String otherHeap) {
        return new Launcher(folder, otherHeap, profile, program);
    }

    /** Where the last run's standard output and error are. */
    public Path log() {
        return folder.resolve("output.log");
    }

    public Usage alluvium(Object... arguments) throws IOException, InterruptedException {
        return alluviumUntil(new CompletableFuture<>(), arguments);
    }

    /** Runs a command that does not end by itself, and asks it to stop once {@code done} completes. */
    public Usage alluviumUntil(CompletableFuture<?> done, Object... arguments)
            throws IOException, InterruptedException {
        List<String> flags = flags();
        if (profile) {
            flags.add(recording(arguments[0].toString()));
        }
        ProcessBuilder process = process(List.of(program.toString()), arguments);
        process.environment().put("JAVA_OPTS", String.join(" ", flags));
        process.environment().put("ALLUVIUM_LOG_DIR", folder.toString());
        return measure(process, done);
    }

    /**
     * Runs a main class of a peer.
     *
     * @param module its folder under {@code bench}, which has its class path, or "" for the benchmark's own
     */
    public Usage peer(String module, String mainClass, Object... arguments) throws IOException, InterruptedException {
        return peerUntil(new CompletableFuture<>(), module, mainClass, arguments);
    }

    /** Runs a peer that does not end by itself, and stops it once {@code done} completes. */
    public Usage peerUntil(CompletableFuture<?> done, String module, String mainClass, Object... arguments)
            throws IOException, InterruptedException {
        Path build = ROOT.resolve("bench").resolve(module).resolve("target/launcher");
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(flags());
        OPENED.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        command.addAll(List.of("-cp", build.resolve("classes") + ":" + Files.readString(build.resolve("classpath"))));
        command.add(mainClass);
        ProcessBuilder process = process(command, arguments);
        process.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        return measure(process, done);
    }

    /** The peers get what Alluvium's own script sets, but for its small young generation, which does not help them. */
    private List<String> flags() {
        return new ArrayList<>(List.of(
                "-Xmx" + heap,
                "-XX:+UseParallelGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:-UsePerfData",
                "-XX:MetaspaceSize=128m",
                "-XX:InitialRAMPercentage=4",
                "-XX:Tier3InvocationThreshold=1000",
                "-XX:Tier3MinInvocationThreshold=10",
                "-XX:Tier3CompileThreshold=4000",
                "-XX:Tier3BackEdgeThreshold=10000",
                "-XX:Tier4InvocationThreshold=50000",
                "-XX:Tier4MinInvocationThreshold=20",
                "-XX:Tier4CompileThreshold=150000",
                "-XX:Tier4BackEdgeThreshold=3000000",
                "-XX:+UseTransparentHugePages"));
    }

    static String recording(String name) {
        return "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints -XX:StartFlightRecording=settings=profile,filename="
                + name + ".jfr";
    }

    ProcessBuilder process(List<String> command, Object... arguments) {
        return new ProcessBuilder(
                        Stream.concat(command.stream(), Stream.of(arguments).map(String::valueOf))
                                .toList())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log().toFile());
    }

    Usage measure(ProcessBuilder builder, CompletableFuture<?> stop) throws IOException, InterruptedException {
        System.err.print("Running " + folder.getFileName());
        double cpuBefore = cpuSecondsOfEndedChildren();
        Stopwatch wall = Stopwatch.createStarted();
        Process process = builder.start();
        var unused = stop.whenComplete((result, failure) -> {
            process.destroy();
            CompletableFuture.delayedExecutor(2, TimeUnit.MINUTES).execute(process::destroyForcibly);
        });
        long peak = 0;
        try {
            do {
                peak = Math.max(peak, peakBytes(process));
            } while (!process.waitFor(50, MILLISECONDS));
        } finally {
            process.destroyForcibly();
        }
        if (process.exitValue() != 0 && !(stop.isDone() && process.exitValue() == STOPPED)) {
            throw new FailedException(folder.getFileName() + " failed:\n" + Files.readString(log()));
        }
        double cpuSeconds = cpuSecondsOfEndedChildren() - cpuBefore;
        System.err.printf(": %.1f CPU s%n", cpuSeconds);
        return new Usage(cpuSeconds, wall.elapsed(MILLISECONDS) / 1e3, peak);
    }

    /** Fields 16 and 17 of {@code stat}, which are counted from after the program's name, the second. */
    static double cpuSecondsOfEndedChildren() throws IOException {
        String stat = Files.readString(Path.of("/proc/self/stat"));
        List<String> fields = Splitter.on(' ').splitToList(stat.substring(stat.lastIndexOf(')') + 2));
        return (Long.parseLong(fields.get(13)) + Long.parseLong(fields.get(14))) / TICKS_PER_SECOND;
    }

    static long peakBytes(Process process) {
        try {
            return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException ended) {
            return 0;
        }
    }
}
