package io.alluvium.internal.jobs.flink;

import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs a job on the cluster that {@code flink run} points at. */
public final class ClusterFlink implements JobRunner {
    @Override
    public Outcome run(FlinkJob job) throws Exception {
        StreamExecutionEnvironment environment =
                StreamExecutionEnvironment.getExecutionEnvironment(job.configuration());
        job.topology().accept(environment);
        environment.execute(job.name());
        return environment.getConfiguration().get(DeploymentOptions.ATTACHED) ? Outcome.FINISHED : Outcome.DETACHED;
    }
}
