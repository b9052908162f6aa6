package io.alluvium.internal.it.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.jobs.flink.JobRunner;
import io.alluvium.internal.jobs.ingest.Ingest;
import io.alluvium.internal.jobs.pipeline.IngestOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SavepointIT {
    private static final String RESTORE = "execution.state-recovery.path=";

    @TempDir
    Path folder;

    @Test
    void restoringAnOldSavepointAtAnotherParallelismRepeatsNothing() throws Exception {
        Flow flow = Flow.in(folder, 3);
        flow.produce(0, 100);
        JobClient job = submit(flow);
        await().atMost(Duration.ofMinutes(2)).until(() -> flow.ids().length == 100);
        String savepoint = job.triggerSavepoint(folder.toString(), SavepointFormatType.CANONICAL)
                .get();
        flow.produce(100, 200);
        await().atMost(Duration.ofMinutes(2)).until(() -> flow.ids().length == 200);
        job.stopWithSavepoint(false, folder.toString(), SavepointFormatType.CANONICAL)
                .get();
        flow.produce(200, 300);

        flow.catchUp("--flink", RESTORE + savepoint, "--parallelism", 3).succeeded();

        flow.assertOnceEach(300);
    }

    /** The file was taken by the first release, and must never be replaced. */
    @Test
    void aSavepointOfFormatOneRestores() throws Exception {
        Path savepoint = Path.of(getClass().getResource("/stored/savepoint-1").toURI());
        Flow flow = Flow.in(folder, 2);
        flow.produce(0, 10);

        flow.catchUp("--flink", RESTORE + savepoint).succeeded();

        flow.assertOnceEach(10);
    }

    @Test
    void aSavepointThatIsNotThereIsNotPassedOver() {
        Flow flow = Flow.in(folder, 1);
        flow.produce(0, 10);

        flow.catchUp("--flink", RESTORE + folder.resolve("lost")).failed(1, "lost");

        assertThat(flow.ids()).isEmpty();
    }

    @Test
    void unalignedCheckpointsAreRefused() {
        Flow flow = Flow.in(folder, 1);

        flow.catchUp("--flink", "execution.checkpointing.unaligned.enabled=true")
                .failed(2, "unaligned", "exactly once");

        assertThat(flow.table()).doesNotExist();
    }

    /** Submits as {@code flink run -d} does, to a cluster that the test can ask for savepoints. */
    private static JobClient submit(Flow flow) throws Exception {
        String[] arguments = Cli.words(flow.ingest("--commit-interval", "200ms", "--parallelism", 1))
                .skip(1)
                .toArray(String[]::new);
        CompletableFuture<JobClient> client = new CompletableFuture<>();
        JobRunner detached = job -> {
            Configuration configuration = new Configuration(job.configuration());
            List.of("rest.bind-address", "rest.address", "jobmanager.bind-host", "taskmanager.bind-host")
                    .forEach(key -> configuration.setString(key, "127.0.0.1"));
            StreamExecutionEnvironment environment = StreamExecutionEnvironment.createLocalEnvironment(configuration);
            job.topology().accept(environment);
            client.complete(environment.executeAsync(job.name()));
            return JobRunner.Outcome.DETACHED;
        };
        Ingest.run(IngestOptions.parse(arguments).pipeline(), detached, notice -> {});
        return client.get();
    }
}
