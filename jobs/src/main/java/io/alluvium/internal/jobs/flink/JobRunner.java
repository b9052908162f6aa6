package io.alluvium.internal.jobs.flink;

import io.alluvium.internal.sink.Audience;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Where a job runs. */
public interface JobRunner {
    /**
     * A job that is ready to run anywhere.
     *
     * @param configuration the job's own options with the user's on top; they override the cluster's
     * @param topology adds the job's operators
     * @param listener what they {@link Audience#find find} if they run in this JVM
     */
    record FlinkJob(
            String name, Configuration configuration, Consumer<StreamExecutionEnvironment> topology, Object listener) {}

    /** How a run that did not fail came to its end. */
    enum Outcome {
        /** The input ended. */
        FINISHED,
        /** The user stopped it, and it committed what it had. */
        STOPPED,
        /** The user stopped it at a moment when it could not commit. */
        CANCELLED,
        /** It runs on in a cluster. */
        DETACHED
    }

    /** Returns when the job has ended or is detached, and throws what it failed on. */
    Outcome run(FlinkJob job) throws Exception;

    /** Whether it must be given a job even when there is nothing to do. */
    default boolean expectsJob() {
        return false;
    }
}
