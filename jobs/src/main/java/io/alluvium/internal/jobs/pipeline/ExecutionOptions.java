package io.alluvium.internal.jobs.pipeline;

import static io.alluvium.internal.errors.Option.COMMIT_INTERVAL;
import static io.alluvium.internal.errors.Option.COMPACTION;
import static io.alluvium.internal.errors.Option.PARALLELISM;

import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.text.Durations;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code ingest} that change its cost and pace, and never the rows. */
final class ExecutionOptions {
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(10);
    private static final int MAX_PARALLELISM = 32_768;

    @Option(
            names = "--commit-interval",
            paramLabel = "D",
            description = "How often rows become readable. Default: 10s.")
    private String commitInterval = "10s";

    @Option(
            names = "--parallelism",
            paramLabel = "N",
            description = "The number of writers. Default: the cores, or the cluster's default.")
    private @Nullable Integer parallelism;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description =
                    "The budget of all rowgroup buffers, such as 512MB. Default: 40%% of the heap, or of each slot's.")
    private @Nullable String memory;

    @Option(
            names = "--compaction",
            paramLabel = "inline|off",
            description = "off leaves compaction to a job of its own. Default: inline.")
    private String compaction = "inline";

    @Option(names = "--flink", paramLabel = "K=V", description = "A Flink option. Repeatable.")
    private Map<String, String> flink = new LinkedHashMap<>();

    Pipeline.Execution execution() {
        Duration interval = Choices.parse(COMMIT_INTERVAL, commitInterval, Durations::parse);
        if (interval.compareTo(SHORTEST_INTERVAL) < 0) {
            throw new UsageException(
                    Problem.of("%s is %s, but must be at least 10ms.", COMMIT_INTERVAL, commitInterval));
        }
        Choices.checkRange(PARALLELISM, parallelism, 1, MAX_PARALLELISM);
        Long bytes = memory == null ? null : Choices.memory(memory);
        boolean inline = Choices.isFirst(COMPACTION, compaction, "inline", "off");
        return new Pipeline.Execution(interval, parallelism, bytes, inline, Map.copyOf(flink));
    }
}
