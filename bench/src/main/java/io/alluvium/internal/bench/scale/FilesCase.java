package io.alluvium.internal.bench.scale;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Launcher;
import io.alluvium.internal.compaction.PartitionFilter;
import io.alluvium.internal.compaction.Request;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** What each use of a table costs as its files grow tenfold. */
public final class FilesCase implements Case {
    private static final int FILES_PER_COMMIT = 5000;
    private static final int RUNS = 5;

    /** Fewer than lie between two checkpoints, which are measured apart. */
    private static final int COMMITS = 51;

    @Override
    public String name() {
        return "files";
    }

    @Override
    public String description() {
        return "Opening, committing to, planning and listing a table of 100,000 files";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int most = bench.scaled(100_000);
        // The larger table goes first, and leaves the code compiled for the smaller.
        Map<String, Double> large = measure(bench, most);
        Map<String, Double> small = measure(bench, most / 10);
        Comparison comparison =
                new Comparison("", "%,d files".formatted(most / 10), "%,d files".formatted(most), "ratio");
        large.forEach((name, figure) -> {
            double tenth = requireNonNull(small.get(name));
            comparison.add(name, tenth, figure, figure / tenth);
        });
        comparison.print();
    }

    private static Map<String, Double> measure(Bench bench, int files) throws Exception {
        Path folder = bench.emptyFolder("files-" + files);
        TableLocation location = TableLocation.of(folder.resolve("table"));
        Clones clones = new Clones(folder.resolve("table"));
        Table table = clones.table();
        for (int done = 0; done < files; done += FILES_PER_COMMIT) {
            clones.commit(Math.min(FILES_PER_COMMIT, files - done));
        }
        TableSnapshot full = table.snapshot();
        Map<String, Double> figures = new LinkedHashMap<>();
        figures.put("checkpoint, CPU ms", Meter.median(RUNS, () -> table.checkpoint(full)));
        figures.put(
                "open, CPU ms", Meter.median(RUNS, () -> Table.open(location).snapshot()));
        double before = Meter.liveMegabytes();
        TableSnapshot opened = Table.open(location).snapshot();
        figures.put("open, heap MB", Meter.liveMegabytes() - before);
        checkState(opened.liveRows() == (long) files * Clones.ROWS, "files were lost or doubled");
        figures.put(
                "plan, CPU ms", Meter.median(RUNS, () -> new Request(Goal.COMPACT, PartitionFilter.ALL).preview(full)));
        figures.put("commit, CPU ms", Meter.median(COMMITS, () -> clones.commit(1)));

        Launcher launcher = bench.launcher(folder).withHeap("512m");
        figures.put(
                "rowgroups, CPU s",
                bench.median(() -> launcher.alluvium("rowgroups", location)).cpuSeconds());
        figures.put(
                "report, CPU s",
                bench.median(() -> launcher.alluvium("report", location, "--out", "report.html"))
                        .cpuSeconds());
        return figures;
    }
}
