package io.alluvium.internal.bench.frame;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every case obeys. */
public final class BenchOptions {
    @Option(names = "--quick", description = "A tenth of the rows. Compiling hot code then blurs the ratios.")
    boolean quick;

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "NAME",
            description = "Only these contenders, such as alluvium.")
    List<String> only = new ArrayList<>();

    @Option(
            names = "--repeat",
            paramLabel = "N",
            description = "Takes the median of so many runs. Default: 3, or 1 with --quick.")
    int repeat;

    @Option(names = "--heap", paramLabel = "SIZE", description = "Every contender's -Xmx. Default: 4g.")
    String heap = "4g";

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description = "Keeps topics, tables and logs here, and reuses the topics.")
    @Nullable
    Path folder;

    @Option(
            names = "--baseline",
            paramLabel = "FILE",
            description = "The bin/alluvium of another release, for writer-heap to measure too.")
    @Nullable
    Path baseline;

    @Option(names = "--profile", description = "Leaves a flight recording beside each log of Alluvium. Use with --dir.")
    boolean profile;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;
}
