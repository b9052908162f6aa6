package io.alluvium.internal.bench.soak;

import static com.google.common.base.Preconditions.checkState;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Launcher;
import java.time.Duration;
import java.util.List;

/** Fails if the heap, the threads or the open files of a job grow under a steady load. */
public final class SoakCase implements Case {
    private static final Duration LENGTH = Duration.ofMinutes(30);
    private static final double BYTES_PER_MEGABYTE = 1 << 20;

    @Override
    public String name() {
        return "soak";
    }

    @Override
    public String description() {
        return "Half an hour of one-second commits, with compaction and dead letters";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int fullSize = Math.toIntExact(LENGTH.toSeconds() * SteadyFeed.ROWS_PER_SECOND);
        Launcher launcher = bench.launcher(bench.emptyFolder("soak")).withHeap("512m");
        SoakRun.Result result = new SoakRun(launcher, bench.scaled(fullSize)).run(bench.broker());
        List<Trend> trends = List.of(
                Trend.of("Heap after GC, MB", result.samples(), vitals -> vitals.heapBytes() / BYTES_PER_MEGABYTE, 1),
                Trend.of("Threads", result.samples(), Vitals::threads, 2),
                Trend.of("Open files", result.samples(), Vitals::openFiles, 2));
        print(result, trends);
        List<String> growing = trends.stream()
                .filter(trend -> !trend.isFlat())
                .map(Trend::name)
                .toList();
        // A quick run ends before it has warmed up.
        checkState(
                growing.isEmpty() || bench.scaled(fullSize) < fullSize,
                "%s kept growing. With --dir, the heap-*.txt files in %s show the heap by class.",
                growing,
                launcher.folder());
    }

    private static void print(SoakRun.Result result, List<Trend> trends) {
        System.out.printf(
                "%,d rows in %,d versions and %,d files, for %,d CPU s.%n%n",
                result.table().liveRows(),
                result.table().version() + 1,
                result.table().files().size(),
                result.samples().get(result.samples().size() - 1).cpu().toSeconds());
        Comparison comparison = new Comparison("Median", "First third", "Second", "Last", "Highest", "Trend");
        for (Trend trend : trends) {
            comparison.add(
                    trend.name(),
                    trend.third(0),
                    trend.third(1),
                    trend.third(2),
                    trend.highest(),
                    trend.isFlat() ? "flat" : "growing");
        }
        comparison.print();
    }
}
