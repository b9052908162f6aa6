package io.alluvium.internal.sink.library;

import java.time.Duration;
import org.apache.flink.api.common.operators.ProcessingTimeService.ProcessingTimeCallback;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.runtime.tasks.StreamTask;

/** What makes a sink commit. Only a running task knows: a job's mode and checkpoints may be set after its sink. */
enum Cadence {
    /** Each completed checkpoint. One more follows the end of input. */
    CHECKPOINTS,
    /** Each completed checkpoint, and the end of input, as the job is set to take none after that. */
    CHECKPOINTS_AND_END,
    /** The end of input, which is sure to come. */
    END,
    /** The commit interval, since nothing else might ever come, and the end of input. */
    TIMER;

    boolean hasCheckpoints() {
        return this == CHECKPOINTS || this == CHECKPOINTS_AND_END;
    }

    /** Writers tick at the same moments, so that their files make one commit, which follows after a delay. */
    static void tick(
            AbstractStreamOperator<?> operator, Duration interval, long delayMillis, ProcessingTimeCallback action) {
        long millis = interval.toMillis();
        long first = millis - System.currentTimeMillis() % millis + Math.min(delayMillis, millis / 2);
        var unused = operator.getProcessingTimeService().scheduleAtFixedRate(action, first, millis);
    }

    static Cadence of(AbstractStreamOperator<?> operator, boolean bounded) {
        StreamTask<?, ?> task = operator.getContainingTask();
        if (task.getEnvironment().getJobType() == JobType.BATCH) {
            return END;
        }
        Duration interval = task.getJobConfiguration().get(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ZERO);
        if (interval.toMillis() <= 0) {
            return bounded ? END : TIMER;
        }
        Configuration own = task.getConfiguration().getConfiguration();
        return own.get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH) ? CHECKPOINTS : CHECKPOINTS_AND_END;
    }
}
