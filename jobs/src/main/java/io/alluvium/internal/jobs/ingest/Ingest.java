package io.alluvium.internal.jobs.ingest;

import com.google.common.base.Ticker;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.flink.FlinkOptions;
import io.alluvium.internal.jobs.flink.JobRunner;
import io.alluvium.internal.jobs.flink.JobRunner.Outcome;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.GroupCopy;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.deadletters.DeadLetters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.kafka.common.TopicPartition;

/** Runs a pipeline: checks it, opens its topics, submits the job, and makes sure that a bounded run is complete. */
public final class Ingest {
    /**
     * @param committed all zero for a job on a cluster, whose operators are out of earshot
     * @param keyed whether the rows were changes, each of which may have replaced or deleted another
     */
    public record Summary(Outcome outcome, Tally committed, List<TableLocation> tables, boolean keyed) {}

    private Ingest() {}

    public static Summary run(Pipeline pipeline, JobRunner runner, IngestListener listener) throws Exception {
        return run(pipeline, new KafkaCluster(pipeline.kafka()), runner, listener);
    }

    /** @param cluster is closed before the job starts */
    static Summary run(Pipeline pipeline, Cluster cluster, JobRunner runner, IngestListener listener) throws Exception {
        Configuration configuration = IngestJob.configuration(pipeline.execution());
        List<TopicPlan> plans;
        Submission submission;
        try (cluster) {
            plans = plan(pipeline, cluster, listener);
            Starts.remember(pipeline, plans);
            checkSomeMatch(pipeline, plans, listener);
            submission = submission(pipeline, plans, cluster.brokerCount());
            open(submission, plans, cluster, listener);
        }
        List<TopicPlan> ready = plans.stream().filter(TopicPlan::isReady).toList();
        List<TableLocation> tables =
                plans.stream().map(plan -> plan.table().location()).distinct().toList();
        boolean keyed = !pipeline.layout().primaryKey().isEmpty()
                || ready.stream()
                        .anyMatch(plan -> !plan.table().snapshot().primaryKey().isEmpty());
        if (pipeline.until() != null
                && !runner.expectsJob()
                && ready.stream().allMatch(plan -> isComplete(pipeline, plan))) {
            return new Summary(Outcome.FINISHED, Tally.NONE, tables, keyed);
        }
        try (LiveRun run = LiveRun.watch(pipeline, listener, Ticker.systemTicker())) {
            Outcome outcome = runner.run(IngestJob.of(
                    submission,
                    ready.stream().flatMap(plan -> plan.splits().stream()).toList(),
                    configuration,
                    run));
            if (outcome == Outcome.FINISHED) {
                ready.forEach(plan -> checkComplete(pipeline, plan));
            }
            return new Summary(outcome, run.committed(), tables, keyed);
        }
    }

    /** Changes nothing. */
    static List<TopicPlan> plan(Pipeline pipeline, Cluster cluster, IngestListener listener) {

        FlinkOptions.doubts(pipeline.execution().flink()).forEach(listener::notice);
        pipeline.kafka().ignoredProperties().forEach(listener::notice);
        return new Starts(pipeline, cluster, listener::notice)
                .plan(pipeline.route().find(cluster));
    }

    static void checkSomeMatch(Pipeline pipeline, List<TopicPlan> plans, IngestListener listener) {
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

    private static Submission submission(Pipeline pipeline, List<TopicPlan> plans, int brokerCount) {
        long epoch = plans.stream()
                .filter(plan -> plan.table().exists())
                .mapToLong(plan -> offsets(pipeline, plan).progress().nextEpoch())
                .max()
                .orElseGet(System::currentTimeMillis);
        Map<TopicPartition, Long> waitingStarts = new HashMap<>();
        plans.stream().filter(plan -> !plan.isReady()).forEach(plan -> waitingStarts.putAll(plan.starts()));
        List<Topic> opened =
                plans.stream().filter(TopicPlan::isReady).map(TopicPlan::topic).toList();
        return new Submission(pipeline, epoch, brokerCount, opened, waitingStarts);
    }

    private static void open(Submission submission, List<TopicPlan> plans, Cluster cluster, IngestListener listener) {
        Pipeline pipeline = submission.pipeline();
        TopicOpener opener = new TopicOpener(pipeline, cluster, submission.epoch(), listener::notice);
        GroupCopy group = new GroupCopy(pipeline.group(), cluster, listener::notice);
        for (TopicPlan plan : plans) {
            if (plan.isReady()) {
                opener.open(plan, true);
                group.send(offsets(pipeline, plan));
            }
        }
        plans.stream()
                .filter(TopicPlan::isReady)
                .map(plan -> plan.table().location())
                .distinct()
                .forEach(place ->
                        DeadLetters.missing(Table.open(place).snapshot()).forEach(listener::notice));
        if (plans.stream().anyMatch(plan -> plan.isReady() && !plan.topic().hasId())) {
            listener.notice(Topic.NO_IDS);
        }
        group.await();
    }

    private static void checkComplete(Pipeline pipeline, TopicPlan plan) {
        if (!isComplete(pipeline, plan)) {
            throw new AlluviumException(Problem.of(
                            "The job has ended, but %s has not reached the end of topic %s.",
                            plan.table().location(), plan.topic().name())
                    .remedy("Run again to read the rest."));
        }
    }

    private static boolean isComplete(Pipeline pipeline, TopicPlan plan) {
        Map<TopicPartition, Long> offsets = offsets(pipeline, plan).all();
        return plan.stops().entrySet().stream()
                .allMatch(stop -> offsets.getOrDefault(stop.getKey(), -1L) >= stop.getValue());
    }

    private static Offsets offsets(Pipeline pipeline, TopicPlan plan) {
        return new Offsets(plan.table().snapshot(), pipeline.name());
    }
}
