package io.alluvium.internal.jobs.flink;

import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A job that is ready to run anywhere.
 *
 * @param configuration the job's own options with the user's on top; they override the cluster's
 * @param topology adds the job's operators
 */
public record FlinkJob(String name, Configuration configuration, Consumer<StreamExecutionEnvironment> topology) {}
