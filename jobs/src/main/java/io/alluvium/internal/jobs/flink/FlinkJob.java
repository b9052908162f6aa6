package io.alluvium.internal.jobs.flink;

import io.alluvium.internal.sink.Audience;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A job that is ready to run anywhere.
 *
 * @param configuration the job's own options with the user's on top; they override the cluster's
 * @param topology adds the job's operators
 * @param listener what they {@link Audience#find find} if they run in this JVM
 */
public record FlinkJob(
        String name, Configuration configuration, Consumer<StreamExecutionEnvironment> topology, Object listener) {}
