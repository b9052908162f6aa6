package io.alluvium.internal.jobs.flink;

import static org.apache.flink.configuration.CheckpointingOptions.CHECKPOINTING_INTERVAL;
import static org.apache.flink.configuration.CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS;
import static org.apache.flink.configuration.RestartStrategyOptions.RESTART_STRATEGY;

import com.google.common.base.Ascii;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.text.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.client.deployment.application.executors.EmbeddedExecutor;
import org.apache.flink.client.program.MutatedConfigurationException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.RestartStrategyOptions.RestartStrategyType;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;

/** Runs a job on the cluster that {@code flink run} points at, or in whose job manager the main method runs. */
public final class ClusterFlink implements JobRunner {
    private static final String RESTARTS = "exponential-delay";

    private final ReadableConfig cluster =
            StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration();
    private final Consumer<Problem> notices;

    /** @param notices is told where the job and the cluster's configuration are at odds */
    public ClusterFlink(Consumer<Problem> notices) {
        this.notices = notices;
    }

    /** An application that submits no job counts as failed. */
    @Override
    public boolean expectsJob() {
        return EmbeddedExecutor.NAME.equals(cluster.get(DeploymentOptions.TARGET));
    }

    @Override
    public Outcome run(FlinkJob job) throws Exception {
        StreamExecutionEnvironment environment =
                StreamExecutionEnvironment.getExecutionEnvironment(configuration(job, cluster, notices));
        job.topology().accept(environment);
        new ProgramOptions(cluster).check(environment.getConfiguration());
        try {
            environment.execute(job.name());
        } catch (MutatedConfigurationException e) {
            throw ProgramOptions.respelt(e);
        } catch (Exception e) {
            if (ExceptionUtils.findThrowable(e, JobCancellationException.class).isPresent()) {
                throw new AlluviumException("The job was cancelled. What it has committed stays.", e);
            }
            throw e;
        }
        return environment.getConfiguration().get(DeploymentOptions.ATTACHED) ? Outcome.FINISHED : Outcome.DETACHED;
    }

    /** What the job lays over the cluster's configuration. */
    static Configuration configuration(FlinkJob job, ReadableConfig cluster, Consumer<Problem> notices) {
        ProgramOptions program = new ProgramOptions(cluster);
        Configuration own = program.differing(job.configuration());
        Configuration merged = Configuration.fromMap(cluster.toMap());
        merged.addAll(own);
        Optional<Duration> commitInterval = job.configuration().getOptional(CHECKPOINTING_INTERVAL);
        String key = RESTART_STRATEGY.key();
        String ends = "ends on an I/O error or a lost machine";
        if (merged.contains(RESTART_STRATEGY)) {
            String strategy = Ascii.toLowerCase(merged.get(RESTART_STRATEGY));
            if (RestartStrategyType.NO_RESTART_STRATEGY.getAllAvailableValues().contains(strategy)) {
                notices.accept(Problem.of("Flink's %s allows no restart, so the job %s.", key, ends)
                        .remedy("%s lets it carry on.", Option.FLINK.with(key + "=" + RESTARTS)));
            }
        } else if (commitInterval.isEmpty()) {
            // Flink restarts by default only a job that has checkpoints.
            if (program.allows(key)) {
                own.set(RESTART_STRATEGY, RESTARTS);
            } else if (!merged.contains(CHECKPOINTING_INTERVAL)) {
                notices.accept(
                        Problem.of("The job %s, unless the cluster's configuration has %s: %s.", ends, key, RESTARTS));
            }
        }
        commitInterval.ifPresent(interval -> reviewPace(interval, cluster, merged, notices));
        return own;
    }

    private static void reviewPace(
            Duration interval, ReadableConfig cluster, Configuration merged, Consumer<Problem> notices) {
        Duration other = cluster.getOptional(CHECKPOINTING_INTERVAL).orElse(interval);
        if (!other.equals(interval) && new ProgramOptions(cluster).allows(CHECKPOINTING_INTERVAL.key())) {
            notices.accept(Problem.of(
                    "The job checkpoints at its %s of %s, not at the cluster's %s.",
                    Option.COMMIT_INTERVAL, Durations.format(interval), Durations.format(other)));
        }
        Duration pause = merged.get(MIN_PAUSE_BETWEEN_CHECKPOINTS);
        if (pause.compareTo(interval) > 0) {
            notices.accept(Problem.of(
                    "Flink's %s holds commits %s apart, which is more than %s.",
                    MIN_PAUSE_BETWEEN_CHECKPOINTS.key(), Durations.format(pause), Option.COMMIT_INTERVAL));
        }
    }
}
