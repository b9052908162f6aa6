package io.alluvium.internal.jobs.ingest;

import com.google.common.base.Ticker;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.flink.FlinkOptions;
import io.alluvium.internal.jobs.flink.JobRunner;
import io.alluvium.internal.jobs.flink.JobRunner.Outcome;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.Moment;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.GroupCopy;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.kafka.source.PartitionSplit;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.deadletters.DeadLetters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.kafka.common.TopicPartition;

/** Runs a pipeline: checks it, opens its topics, submits the job, and makes sure that a bounded run is complete. */
public record Ingest(Pipeline pipeline, Cluster cluster, IngestListener listener) {
    /**
     * @param committed all zero for a job on a cluster, whose operators are out of earshot
     * @param keyed whether the rows were changes, each of which may have replaced or deleted another
     */
    public record Summary(Outcome outcome, Tally committed, List<TableLocation> tables, boolean keyed) {}

    public static Summary run(Pipeline pipeline, JobRunner runner, IngestListener listener) throws Exception {
        return new Ingest(pipeline, new KafkaCluster(pipeline.kafka()), listener).run(runner);
    }

    /** Closes the cluster before the job starts. */
    Summary run(JobRunner runner) throws Exception {
        Configuration configuration = Submission.configuration(pipeline.execution());
        List<TopicPlan> plans;
        List<TopicPlan> ready;
        Submission submission;
        try (cluster) {
            plans = plan();
            if (Moment.LATEST.equals(pipeline.start())) {
                FirstStart.remember(pipeline, plans);
            }
            checkSomeMatch(plans);
            ready = plans.stream().filter(TopicPlan::isReady).toList();
            submission = open(plans, ready);
        }
        List<TableLocation> tables =
                plans.stream().map(plan -> plan.table().location()).distinct().toList();
        boolean keyed = !pipeline.layout().primaryKey().isEmpty()
                || ready.stream()
                        .anyMatch(plan -> !plan.table().snapshot().primaryKey().isEmpty());
        if (pipeline.until() != null && !runner.expectsJob() && ready.stream().allMatch(this::isComplete)) {
            return new Summary(Outcome.FINISHED, Tally.NONE, tables, keyed);
        }
        try (LiveRun run = LiveRun.watch(pipeline, listener, Ticker.systemTicker())) {
            Outcome outcome = runner.run(submission.job(configuration, run));
            for (TopicPlan plan : ready) {
                if (outcome == Outcome.FINISHED && !isComplete(plan)) {
                    Problem shortfall = Problem.of(
                            "The job has ended, but %s has not reached the end of topic %s.",
                            plan.table().location(), plan.topic().name());
                    throw new AlluviumException(shortfall.remedy("Run again to read the rest."));
                }
            }
            return new Summary(outcome, run.committed(), tables, keyed);
        }
    }

    /** Changes nothing. */
    List<TopicPlan> plan() {
        FlinkOptions.doubts(pipeline.execution().flink()).forEach(listener::notice);
        pipeline.kafka().ignoredProperties().forEach(listener::notice);
        return new TopicPlanner(pipeline, cluster, listener.once()).planAll();
    }

    void checkSomeMatch(List<TopicPlan> plans) {
        if (plans.isEmpty()) {
            Problem none = Problem.of(
                    "No topic of %s matches %s %s, which must match a whole name.",
                    pipeline.kafka(), Option.TOPIC_PATTERN, pipeline.route().pattern());
            if (pipeline.until() != null) {
                throw new AlluviumException(none);
            }
            listener.notice(none.remedy("The job waits for one."));
        }
    }

    private Submission open(List<TopicPlan> plans, List<TopicPlan> ready) {
        int brokerCount = cluster.brokerCount();
        long epoch = plans.stream()
                .filter(plan -> plan.table().exists())
                .mapToLong(plan -> offsets(plan).progress().nextEpoch())
                .max()
                .orElseGet(System::currentTimeMillis);
        TopicOpener opener = new TopicOpener(pipeline, cluster, epoch, listener::notice);
        GroupCopy group = new GroupCopy(pipeline.group(), cluster, listener::notice);
        Map<Topic, StructType> opened = new HashMap<>();
        for (TopicPlan plan : ready) {
            opener.open(plan, true);
            opened.put(plan.topic(), plan.table().snapshot().schema());
            group.send(offsets(plan));
        }
        ready.stream()
                .map(TopicPlan::table)
                .distinct()
                .forEach(table -> DeadLetters.missing(table.snapshot()).forEach(listener::notice));

        if (!opened.keySet().stream().allMatch(Topic::hasId)) {
            listener.notice(Topic.NO_IDS);
        }
        group.await();
        Map<TopicPartition, Long> waitingStarts = new HashMap<>();
        plans.stream().filter(plan -> !plan.isReady()).forEach(plan -> waitingStarts.putAll(plan.starts()));
        List<PartitionSplit> splits =
                ready.stream().flatMap(plan -> plan.splits().stream()).toList();
        return new Submission(pipeline, epoch, brokerCount, splits, opened, waitingStarts);
    }

    private boolean isComplete(TopicPlan plan) {
        Map<TopicPartition, Long> offsets = offsets(plan).all();
        return plan.stops().entrySet().stream()
                .allMatch(stop -> offsets.getOrDefault(stop.getKey(), -1L) >= stop.getValue());
    }

    private Offsets offsets(TopicPlan plan) {
        return new Offsets(plan.table().snapshot(), pipeline.name());
    }
}
