package io.alluvium.internal.jobs.flink;

import static java.util.Map.entry;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.sink.metrics.ShapeMetrics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.SerializedThrowable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a job on a Flink cluster inside this JVM, which lives as long as the job and listens on loopback alone. */
public final class EmbeddedFlink implements JobRunner {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedFlink.class);
    private static final int STOP_SECONDS = 120;

    private static final Map<String, String> DEFAULTS = Map.ofEntries(
            entry("rest.address", LocalPort.HOST),
            entry("rest.bind-address", LocalPort.HOST),
            entry("rest.bind-port", "0"),
            entry("jobmanager.rpc.address", LocalPort.HOST),
            entry("jobmanager.bind-host", LocalPort.HOST),
            entry("taskmanager.host", LocalPort.HOST),
            entry("taskmanager.bind-host", LocalPort.HOST),
            entry("web.submit.enable", "false"),
            // Flink would let any site that is open in the user's browser read its answers.
            entry("web.access-control-allow-origin", "http://" + LocalPort.HOST),
            // Within one JVM, silence means a busy or suspended machine and never a lost peer. Yet Flink holds
            // each cancelled timeout until it would have been due, so a longer one would grow the heap for as long.
            entry("heartbeat.timeout", "1 d"),
            entry("pekko.ask.timeout", "2 min"),
            // Rides out some minutes of I/O errors, and then gives up.
            entry("restart-strategy.type", "exponential-delay"),
            entry("restart-strategy.exponential-delay.initial-backoff", "200 ms"),
            entry("restart-strategy.exponential-delay.backoff-multiplier", "2"),
            entry("restart-strategy.exponential-delay.max-backoff", "15 s"),
            entry("restart-strategy.exponential-delay.reset-backoff-threshold", "2 min"),
            entry("restart-strategy.exponential-delay.attempts-before-reset-backoff", "20"));

    private final CompletableFuture<?> stopRequest;
    private final Consumer<String> notices;
    private final PortOptions ports;

    /**
     * @param stopRequest completes when the user wants the job to commit what it has and stop
     * @param notices is told of each restart, and where the job can be watched
     */
    public EmbeddedFlink(CompletableFuture<?> stopRequest, Consumer<String> notices) {
        this(stopRequest, notices, new PortOptions());
    }

    /** Refuses a port that is taken, so make it before anything is changed. */
    public EmbeddedFlink(CompletableFuture<?> stopRequest, Consumer<String> notices, PortOptions ports) {
        ports.checkFree();
        this.ports = ports;
        this.stopRequest = stopRequest;
        this.notices = notices;
    }

    @Override
    public Outcome run(FlinkJob job) throws Exception {
        if (stopRequest.isDone()) {
            return Outcome.STOPPED;
        }
        Path scratch = Files.createTempDirectory("alluvium-flink-");
        try {
            Configuration configuration = Configuration.fromMap(DEFAULTS);
            configuration.set(CoreOptions.TMP_DIRS, scratch.toString());
            configuration.set(
                    CoreOptions.DEFAULT_PARALLELISM, Runtime.getRuntime().availableProcessors());
            configuration.setString("web.tmpdir", scratch.toString());
            configuration.addAll(job.configuration());
            JobGraph graph = graph(job, configuration);
            configuration.set(TaskManagerOptions.NUM_TASK_SLOTS, graph.getMaximumParallelism());
            ports.web().ifPresent(port -> configuration.set(RestOptions.BIND_PORT, Integer.toString(port.number())));
            boolean servesWeb = ports.web().isPresent() || job.configuration().contains(RestOptions.BIND_PORT);
            boolean reports = configuration.keySet().stream().anyMatch(key -> key.startsWith("metrics.reporter"));
            configuration.set(
                    ShapeMetrics.WANTED, servesWeb || reports || ports.metrics().isPresent());
            WebGuard.guard(configuration);
            try (LocalCluster cluster = new LocalCluster(configuration, ports, servesWeb, job.listener())) {
                cluster.start(notices);
                return await(cluster, cluster.submitJob(graph).get().getJobID(), scratch);
            }
        } finally {
            MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private static JobGraph graph(FlinkJob job, Configuration configuration) {
        StreamExecutionEnvironment environment = new StreamExecutionEnvironment(configuration);
        job.topology().accept(environment);
        StreamGraph graph = environment.getStreamGraph();
        graph.setJobName(job.name());
        return graph.getJobGraph();
    }

    private Outcome await(LocalCluster cluster, JobID job, Path scratch) throws Exception {
        CompletableFuture<JobResult> result = cluster.requestJobResult(job);
        CompletableFuture<?> either = CompletableFuture.anyOf(result, stopRequest);
        Restarts restarts = new Restarts(notices);
        while (!either.isDone()) {
            try {
                either.get(1, SECONDS);
            } catch (TimeoutException stillRunning) {
                restarts.review(cluster.failures(job));
            }
        }
        Outcome outcome = result.isDone() ? Outcome.FINISHED : stop(cluster, job, scratch);
        if (outcome == Outcome.CANCELLED) {
            // This fails only for a job that has ended by itself, which its result tells.
            cluster.cancelJob(job).exceptionally(ended -> null).get();
        }
        if (result.get().isSuccess()) {
            return outcome == Outcome.STOPPED ? outcome : Outcome.FINISHED;
        }
        Throwable failure = result.get().getSerializedThrowable().orElse(null);
        if (failure != null) {
            throw new ExecutionException(
                    SerializedThrowable.get(failure, getClass().getClassLoader()));
        }
        return Outcome.CANCELLED;
    }

    /** A savepoint's barrier makes the last commit. The savepoint itself holds nothing that is needed again. */
    private static Outcome stop(MiniCluster cluster, JobID job, Path scratch) throws InterruptedException {
        try {
            cluster.stopWithSavepoint(job, scratch.toUri().toString(), false, SavepointFormatType.CANONICAL)
                    .get(STOP_SECONDS, SECONDS);
            return Outcome.STOPPED;
        } catch (ExecutionException | TimeoutException e) {
            LOG.info("The job could not make a last commit, so it is cancelled", e);
            return Outcome.CANCELLED;
        }
    }
}
