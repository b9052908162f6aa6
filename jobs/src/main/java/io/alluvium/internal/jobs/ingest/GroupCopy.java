package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.table.progress.Progress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Copies offsets to the pipeline's consumer group, if it has one. A copy never holds up a commit or fails a job. */
final class GroupCopy {
    private final Pipeline pipeline;
    private final KafkaCluster cluster;
    private final Consumer<String> notices;
    private final AtomicBoolean failing = new AtomicBoolean();
    private CompletableFuture<?> unfinished = CompletableFuture.completedFuture(null);

    GroupCopy(Pipeline pipeline, KafkaCluster cluster, Consumer<String> notices) {
        this.pipeline = pipeline;
        this.cluster = cluster;
        this.notices = notices;
    }

    void send(Progress progress) {
        String group = pipeline.group();
        if (group == null) {
            return;
        }
        CompletableFuture<Boolean> copy = cluster.copyToGroup(group, new Offsets(progress).all())
                .handle((done, failure) -> {
                    if (!failing.getAndSet(failure != null) && failure != null) {
                        notices.accept("The offsets could not be copied to group " + group + ", which must have no"
                                + " consumers of its own. The table is not affected. "
                                + pipeline.kafka().explain(failure).getMessage());
                    }
                    return failure == null;
                });
        unfinished = CompletableFuture.allOf(unfinished, copy);
    }

    /** Ends within the client's time-out. */
    void await() {
        unfinished.join();
    }
}
