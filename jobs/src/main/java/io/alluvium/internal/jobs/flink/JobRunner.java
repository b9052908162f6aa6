package io.alluvium.internal.jobs.flink;

/** Where a job runs. */
public interface JobRunner {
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
