package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.source.Discovery;
import io.alluvium.internal.kafka.source.PartitionSplit;
import io.alluvium.internal.table.Table;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Opens new topics and partitions, and notices a recreated topic. It waits out a broker that is away. */
final class TopicDiscovery implements Discovery {
    private final Submission submission;
    private final LiveRun run;
    private final KafkaCluster cluster;
    private final TopicPlanner planner;
    private final Set<Topic> opened;
    private boolean failing;

    TopicDiscovery(Submission submission) {
        this.submission = submission;
        run = LiveRun.find(submission.id());
        cluster = KafkaCluster.ofRunningJob(submission.pipeline().kafka());
        planner = new TopicPlanner(submission.pipeline(), cluster, run::notice);
        opened = new HashSet<>(submission.opened());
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
        } catch (UncheckedIOException e) {
            if (!failing) {
                run.notice(e.getMessage() + " The job keeps trying.");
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
        new TopicOpener(pipeline, cluster, submission.epoch(), run::notice).open(plan, false);
        if (opened.stream().allMatch(Topic::hasId) && !topic.hasId()) {
            run.notice(Topic.NO_IDS);
        }
        opened.add(topic);
        return plan.splits();
    }
}
