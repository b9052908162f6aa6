package io.alluvium.internal.bench.scale;

import com.google.common.math.Quantiles;
import java.lang.management.ManagementFactory;
import java.util.stream.IntStream;

/** Measures work that is too short for a process of its own. The collector's and the compiler's threads are left out. */
public final class Meter {
    private Meter() {}

    public static double cpuMilliseconds(Runnable work) {
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        work.run();
        return (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e6;
    }

    static double median(int runs, Runnable work) {
        return Quantiles.median()
                .compute(IntStream.range(0, runs)
                        .mapToDouble(run -> cpuMilliseconds(work))
                        .toArray());
    }

    static double liveMegabytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / (double) (1 << 20);
    }
}
