package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.source.BatchSource.Discovery;
import io.alluvium.internal.kafka.source.PartitionSplit;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.table.Table;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Opens new topics and partitions, and notices a recreated topic. It waits out a broker that is away. */
final class TopicDiscovery implements Discovery {
    private final Submission submission;
    private final IngestListener listener;
    private final Cluster cluster;
    private final TopicPlanner planner;
    private final Set<Topic> opened;
    private boolean failing;

    /** @param cluster is closed with the discovery */
    TopicDiscovery(Submission submission, Cluster cluster, IngestListener listener) {
        this.submission = submission;
        this.cluster = cluster;
        this.listener = listener;
        planner = new TopicPlanner(submission.pipeline(), cluster, listener.once());
        opened = new HashSet<>(submission.opened().keySet());
    }

    @Override
    public List<PartitionSplit> discover() {
        List<PartitionSplit> splits = new ArrayList<>();
        try {
            for (Topic topic : submission.pipeline().route().find(cluster)) {
                if (!opened.contains(topic)) {
                    splits.addAll(open(topic));
                }
            }
            failing = false;
        } catch (UncheckedIOException | AlluviumException e) {
            if (Failures.isFinal(e)) {
                throw e;
            }
            if (!failing) {
                listener.notice(Problem.of("%s The job keeps trying.", Failures.describe(e)));
            }
            failing = true;
        }
        return splits;
    }

    @Override
    public void close() {
        cluster.close();
    }

    private List<PartitionSplit> open(Topic topic) {
        Pipeline pipeline = submission.pipeline();
        Table table = Table.open(pipeline.route().tableOf(topic.name()));
        TopicPlan plan = planner.plan(topic, table, submission.waitingStarts());
        if (!plan.isReady()) {
            return List.of();
        }
        new TopicOpener(pipeline, cluster, submission.epoch(), listener::notice).open(plan, false);
        if (opened.stream().allMatch(Topic::hasId) && !topic.hasId()) {
            listener.notice(Topic.NO_IDS);
        }
        opened.add(topic);
        return plan.splits();
    }
}
