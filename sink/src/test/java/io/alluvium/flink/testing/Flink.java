package io.alluvium.flink.testing;

import static org.awaitility.Awaitility.await;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.SerializedThrowable;

/** A job on a real Flink that all tests of this JVM share. Closing it cancels the job. */
public final class Flink implements AutoCloseable {
    /** Checkpoints are on, and only the test and the end of input trigger one. */
    public static final String MANUAL_CHECKPOINTS = "execution.checkpointing.interval=3650 d";

    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String LOOPBACK = "127.0.0.1";
    private static final Supplier<MiniCluster> CLUSTER = Suppliers.memoize(Flink::startCluster);

    private final JobID id;
    private final CompletableFuture<JobResult> result;

    private Flink(JobID id) {
        this.id = id;
        result = CLUSTER.get().requestJobResult(id);
    }

    /**
     * Sends jobs to the shared cluster, which restarts them up to 20 times.
     *
     * @param options each as {@code key=value}
     */
    public static Configuration configuration(String... options) {
        Map<String, String> all = new HashMap<>(Map.of(
                "execution.target", "remote",
                "rest.address", LOOPBACK,
                "rest.port",
                        String.valueOf(CLUSTER.get().getRestAddress().join().getPort()),
                "parallelism.default", "2",
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.attempts", "20",
                "restart-strategy.fixed-delay.delay", "10 ms"));
        all.putAll(Tables.settings(options));
        return Configuration.fromMap(all);
    }

    public static StreamExecutionEnvironment environment(String... options) {
        return new StreamExecutionEnvironment(configuration(options));
    }

    public static Flink submit(StreamExecutionEnvironment environment) {
        return new Flink(
                CLUSTER.get().submitJob(environment.getStreamGraph()).join().getJobID());
    }

    public static Flink of(JobID id) {
        return new Flink(id);
    }

    public void succeeds() throws Exception {
        JobResult ended = result.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        if (!ended.isSuccess()) {
            throw new AssertionError(
                    "The job has failed", ended.getSerializedThrowable().orElse(null));
        }
    }

    /** Waits for the job to fail, and returns the message of the first cause. */
    public String failure() throws Exception {
        SerializedThrowable failure = result.get(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .getSerializedThrowable()
                .orElseThrow(() -> new AssertionError("The job has not failed"));
        return Throwables.getRootCause(failure.deserializeError(getClass().getClassLoader()))
                .getMessage();
    }

    /** Fails at once if the job ends first. */
    public void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(20)).until(() -> {
            boolean ended = result.isDone();
            boolean met = condition.call();
            if (ended && !met) {
                throw new AssertionError(
                        "The job has ended",
                        result.join().getSerializedThrowable().orElse(null));
            }
            return met;
        });
    }

    public int restarts() {
        int restarts = 0;
        for (AccessExecutionVertex task : tasks()) {
            restarts = Math.max(restarts, task.getCurrentExecutionAttempt().getAttemptNumber());
        }
        return restarts;
    }

    public void checkpoint() {
        awaitRunning();
        CLUSTER.get().triggerCheckpoint(id).join();
    }

    /** Returns the option that restores it. */
    public String savepoint(Path folder) {
        awaitRunning();
        return restoring(CLUSTER.get()
                .triggerSavepoint(id, folder.toString(), false, SavepointFormatType.CANONICAL)
                .join());
    }

    /** Returns the option that restores the savepoint. */
    public String stop(Path folder, boolean drain) {
        awaitRunning();
        return restoring(CLUSTER.get()
                .stopWithSavepoint(id, folder.toString(), drain, SavepointFormatType.CANONICAL)
                .join());
    }

    public static String restoring(String savepoint) {
        return "execution.state-recovery.path=" + savepoint;
    }

    @Override
    public void close() {
        CLUSTER.get().cancelJob(id).exceptionally(alreadyEnded -> null).join();
        result.join();
    }

    private void awaitRunning() {
        until(() -> {
            boolean running = false;
            for (AccessExecutionVertex task : tasks()) {
                if (task.getExecutionState() != ExecutionState.RUNNING) {
                    return false;
                }
                running = true;
            }
            return running;
        });
    }

    private Iterable<? extends AccessExecutionVertex> tasks() {
        return CLUSTER.get().getArchivedExecutionGraph(id).join().getAllExecutionVertices();
    }

    private static MiniCluster startCluster() {
        MiniCluster cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(Map.of(
                        "rest.address", LOOPBACK,
                        "rest.bind-address", LOOPBACK,
                        "rest.bind-port", "0",
                        "jobmanager.bind-host", LOOPBACK,
                        "taskmanager.bind-host", LOOPBACK,
                        "web.refresh-interval", "10 ms",
                        "taskmanager.memory.network.min", "256 MB",
                        "taskmanager.memory.network.max", "256 MB",
                        "taskmanager.memory.managed.size", "512 MB",
                        "pekko.ask.timeout", "2 min")))
                .setNumSlotsPerTaskManager(4)
                .build());
        try {
            cluster.start();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> cluster.closeAsync().join()));
        return cluster;
    }
}
