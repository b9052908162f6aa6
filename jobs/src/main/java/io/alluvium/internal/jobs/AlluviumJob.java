package io.alluvium.internal.jobs;

import io.alluvium.internal.compaction.Listener;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.compact.CompactOptions;
import io.alluvium.internal.jobs.flink.ClusterFlink;
import io.alluvium.internal.jobs.ingest.DryRun;
import io.alluvium.internal.jobs.ingest.Ingest;
import io.alluvium.internal.jobs.pipeline.IngestOptions;
import java.util.Arrays;
import picocli.CommandLine;

/** The job jar's main class. It takes the CLI's arguments, from the word {@code ingest} or {@code compact} on. */
public final class AlluviumJob {
    private AlluviumJob() {}

    public static void main(String[] arguments) throws Exception {
        String job = arguments.length == 0 ? "" : arguments[0];
        String[] rest = Arrays.stream(arguments).skip(1).toArray(String[]::new);
        switch (job) {
            case "ingest" -> ingest(IngestOptions.parse(rest).withFile());
            case "compact" -> compact(CommandLine.populateCommand(new CompactOptions(), rest));
            default ->
                throw new UsageException("The first argument must be ingest or compact, as in: flink run"
                        + " alluvium-job.jar ingest pipeline.yaml");
        }
    }

    private static void compact(CompactOptions options) throws Exception {
        if (options.isDryRun()) {
            options.job().preview().forEach(line -> System.out.println(line.table() + ": " + line.text()));
        } else {
            options.job().run(new ClusterFlink(), Listener.SILENT);
        }
    }

    private static void ingest(IngestOptions options) throws Exception {
        if (options.dryRun()) {
            DryRun.run(options.pipeline(), System.out::println, System.err::println);
        } else {
            Ingest.run(options.pipeline(), new ClusterFlink(), System.err::println);
        }
    }
}
