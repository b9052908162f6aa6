package io.alluvium.internal.bench.frame;

/** What a process cost: user and system time over all its threads, elapsed time, and peak resident memory. */
public record Usage(double cpuSeconds, double wallSeconds, long peakBytes) {
    /** Takes off what the same program costs when it has next to nothing to do. */
    public Usage netOf(Usage startUp) {
        return new Usage(cpuSeconds - startUp.cpuSeconds, wallSeconds - startUp.wallSeconds, peakBytes);
    }
}
