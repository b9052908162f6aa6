package io.alluvium.internal.bench.frame;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What a case works with: a folder, a broker once it asks for one, and contenders to launch on equal terms. */
public final class Bench implements AutoCloseable {
    private final BenchOptions options;
    private final Path folder;
    private @Nullable Broker broker;

    public Bench(BenchOptions options) throws IOException {
        this.options = options;
        folder = options.folder == null
                ? Files.createTempDirectory("alluvium-bench-")
                : Files.createDirectories(options.folder).toAbsolutePath();
    }

    /** The size of a case's work in this mode. */
    public int scaled(int fullSize) {
        return options.quick ? fullSize / 10 : fullSize;
    }

    public List<String> only() {
        return options.only;
    }

    public boolean includes(String contender) {
        return options.only.isEmpty() || options.only.stream().anyMatch(contender::equalsIgnoreCase);
    }

    /** A folder for one run's table and logs, emptied of an earlier run's. */
    public Path emptyFolder(String name) throws IOException {
        Path run = folder.resolve("runs").resolve(name);
        if (Files.exists(run)) {
            MoreFiles.deleteRecursively(run, ALLOW_INSECURE);
        }
        return Files.createDirectories(run);
    }

    /** A folder for input that takes long to make, which a later run with the same {@code --dir} finds again. */
    public Path keptFolder(String name) throws IOException {
        return Files.createDirectories(folder.resolve("kept").resolve(name));
    }

    public Broker broker() throws IOException {
        if (broker == null) {
            broker = new Broker(folder.resolve("broker"));
        }
        return broker;
    }

    /** Launches JVMs that work in this folder. */
    public Launcher launcher(Path runFolder) {
        return new Launcher(runFolder, options.heap, options.profile);
    }

    /** A launcher for the baseline, if one was given, and then one for this build, by their labels. */
    public Map<String, Launcher> builds(Path runFolder) {
        Map<String, Launcher> builds = new LinkedHashMap<>();
        if (options.baseline != null) {
            builds.put(
                    "baseline",
                    new Launcher(runFolder, options.heap, options.profile, options.baseline.toAbsolutePath()));
        }
        builds.put("this build", launcher(runFolder));
        return builds;
    }

    public int repeats() {
        return options.repeat > 0 ? options.repeat : options.quick ? 1 : 3;
    }

    /** Repeats a run as often as was asked, and returns the one with the median CPU time. */
    public Usage median(Callable<Usage> run) throws Exception {
        List<Usage> runs = new ArrayList<>(List.of(run.call()));
        while (runs.size() < repeats()) {
            runs.add(run.call());
        }
        runs.sort(Comparator.comparingDouble(Usage::cpuSeconds));
        return runs.get(runs.size() / 2);
    }

    @Override
    public void close() throws IOException {
        if (broker != null) {
            broker.close();
        }
        if (options.folder == null) {
            MoreFiles.deleteRecursively(folder, ALLOW_INSECURE);
        }
    }
}
