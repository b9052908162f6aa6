package io.alluvium.internal.jobs.compact;

import io.alluvium.internal.compaction.Listener;
import io.alluvium.internal.compaction.PartitionFilter;
import io.alluvium.internal.jobs.flink.FlinkOptions;
import io.alluvium.internal.jobs.flink.JobRunner;
import io.alluvium.internal.jobs.flink.JobRunner.FlinkJob;
import io.alluvium.internal.sink.TransientType;
import io.alluvium.internal.sink.compact.Assignment;
import io.alluvium.internal.sink.compact.CompactionTopology;
import io.alluvium.internal.sink.compact.Mode;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * The compaction job on its own, over tables that exist.
 *
 * @param tables each with the partitions to compact
 * @param parallelism null for Flink's default
 */
public record CompactJob(
        Map<TableLocation, PartitionFilter> tables,
        boolean watch,
        @Nullable Integer parallelism,
        Map<String, String> flinkOptions) {
    /** Steps go out while replies come in, and each goes to the rewriter that was chosen for it. */
    private static final Map<String, String> REQUIRED =
            Map.of("execution.runtime-mode", "STREAMING", "execution.checkpointing.unaligned.enabled", "false");

    /** What a run would do now, and what would still wait. */
    public List<PlanLine> preview() {
        List<PlanLine> lines = new ArrayList<>();
        tables.forEach((table, partitions) ->
                lines.addAll(PlanLine.previewJob(Table.open(table).withFiles().snapshot(), partitions)));
        return lines;
    }

    /** @param listener hears from the job if that runs in this JVM */
    public JobRunner.Outcome run(JobRunner runner, Listener listener) throws Exception {
        Configuration configuration = FlinkOptions.requiring(flinkOptions, REQUIRED, "compaction");
        return runner.run(new FlinkJob("Alluvium compaction", configuration, this::build, listener));
    }

    private void build(StreamExecutionEnvironment flink) {
        if (!watch) {
            // The work is done at the end of the input, where a cluster's checkpoints would wait until they expired.
            flink.getCheckpointConfig().disableCheckpointing();
        }
        List<TableLocation> locations = List.copyOf(tables.keySet());
        // Naming the tables over and over keeps a watching job alive, and tells a restarted planner of them.
        DataGeneratorSource<TableLocation> names = new DataGeneratorSource<>(
                index -> locations.get((int) (index % locations.size())),
                watch ? Long.MAX_VALUE : locations.size(),
                watch ? RateLimiterStrategy.perSecond(locations.size()) : RateLimiterStrategy.noOp(),
                TransientType.of(TableLocation.class));
        int rewriters = Objects.requireNonNullElse(parallelism, flink.getParallelism());
        CompactionTopology.standalone(
                flink.fromSource(names, WatermarkStrategy.noWatermarks(), "Tables")
                        .uid("compaction-tables")
                        .forceNonParallel(),
                new Assignment("", watch ? Mode.WATCH : Mode.ONCE, rewriters, Map.copyOf(tables)));
    }
}
