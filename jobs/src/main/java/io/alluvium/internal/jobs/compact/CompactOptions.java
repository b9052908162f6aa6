package io.alluvium.internal.jobs.compact;

import io.alluvium.internal.compaction.PartitionFilter;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.flink.FlinkOptions;
import io.alluvium.internal.jobs.flink.PortOptions;
import io.alluvium.internal.jobs.pipeline.Choices;
import io.alluvium.internal.jobs.pipeline.StorageOptions;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of {@code compact}, for the command line and for the job jar. */
public final class CompactOptions {
    @Parameters(paramLabel = "TABLE", arity = "1..*", description = "The tables' paths or URIs.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--watch", description = "Keeps running, with a pass every compaction.interval.")
    private boolean watch;

    @Option(
            names = "--parallelism",
            paramLabel = "N",
            description = "The rewriters. Default: the cores, or the cluster's default.")
    private @Nullable Integer parallelism;

    @Option(names = "--flink", paramLabel = "K=V", description = "A Flink option. Repeatable.")
    private Map<String, String> flink = new LinkedHashMap<>();

    @Mixin
    private PortOptions ports = new PortOptions();

    @Mixin
    private PlanOptions plan = new PlanOptions();

    @Mixin
    private StorageOptions storage = new StorageOptions();

    public boolean isDryRun() {
        return plan.isDryRun();
    }

    public boolean watches() {
        return watch;
    }

    /** What the user should hear about these options before the job starts. */
    public List<Problem> doubts() {
        return FlinkOptions.doubts(flink);
    }

    public PortOptions ports() {
        return ports;
    }

    /** Opens every table, so that a wrong path or partition is refused before Flink starts. */
    public CompactJob job() {
        Choices.checkRange("--parallelism", parallelism, 1, Integer.MAX_VALUE);
        Map<TableLocation, PartitionFilter> chosen = new LinkedHashMap<>();
        for (String table : tables) {
            TableSnapshot snapshot = Table.open(storage.locate(table)).snapshot();
            snapshot.checkWritable();
            chosen.put(snapshot.table().location(), PartitionFilter.parse(plan.partitions(), snapshot));
        }
        return new CompactJob(chosen, watch, parallelism, flink);
    }
}
