package io.alluvium.internal.it.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Splitter;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.jobs.AlluviumJob;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.client.program.StreamContextEnvironment;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.DefaultExecutorServiceLoader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The job's main method in the context that Flink's client gives it, where no option may be set in code. */
class ManagedFlinkIT {
    private final Map<String, String> cluster = new HashMap<>(Map.of(
            "execution.program-config.enabled", "false",
            "execution.target", "local",
            "execution.attached", "true",
            "parallelism.default", "1",
            "rest.bind-address", "127.0.0.1",
            "rest.bind-port", "0",
            "jobmanager.bind-host", "127.0.0.1",
            "taskmanager.host", "127.0.0.1",
            "taskmanager.bind-host", "127.0.0.1"));

    private Flow flow;

    @BeforeEach
    void produce(@TempDir Path folder) {
        flow = Flow.in(folder, 1);
        flow.produce(0, 10);
    }

    @Test
    void theRefusalNamesJustTheOptionsWithWhichTheJobThenRuns() throws Exception {
        cluster.put("execution.checkpointing.unaligned", "true");
        Object[] ingest = flow.ingest("--until-latest", "--parallelism", 2);

        Map<String, String> named = new HashMap<>();
        catchThrowable(() -> run(ingest)).getMessage().lines().skip(1).forEach(line -> {
            List<String> option = Splitter.on(": ").trimResults().splitToList(line);
            named.put(option.get(0), option.get(1));
        });
        assertThat(named)
                .containsOnlyKeys(
                        "execution.checkpointing.interval",
                        "execution.checkpointing.unaligned.enabled",
                        "parallelism.default");
        cluster.putAll(named);
        run(ingest);

        flow.assertOnceEach(10);
    }

    @Test
    void bothJobsRunAtTheClustersPaceOrWithWhatItLetsThemSet() throws Exception {
        cluster.put("execution.checkpointing.interval", "60000");
        assertThatThrownBy(() -> run(flow.ingest("--until-latest"))).hasMessageEndingWith("--commit-interval 1min");

        Object[] ingest = flow.ingest("--until-latest", "--commit-interval", "1min", "--parallelism", 1);
        assertThatThrownBy(() -> run(ingest)).hasMessageContainingAll("second spelling", "from 60000 to 1 min");
        cluster.put("execution.checkpointing.interval", "1 min");
        run(ingest);
        flow.assertOnceEach(10);

        assertThatThrownBy(() -> run("compact", flow.table()))
                .hasMessageEndingWith("execution.checkpointing.interval must not be set");
        cluster.put("execution.program-config.wildcards", "execution.checkpointing.interval");
        run("compact", flow.table());
    }

    private void run(Object... arguments) throws Exception {
        StreamContextEnvironment.setAsContext(
                new DefaultExecutorServiceLoader(),
                Configuration.fromMap(cluster),
                getClass().getClassLoader(),
                false,
                true);
        try {
            AlluviumJob.main(Cli.words(arguments).toArray(String[]::new));
        } finally {
            StreamContextEnvironment.unsetAsContext();
        }
    }
}
