package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.errors.Command;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.Moment;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;

/** Applies {@code --start}, which holds for a pipeline's first start alone, to the topics that are there at submission. */
record Starts(Pipeline pipeline, Cluster cluster, Consumer<Problem> notices) {

    /** All topics are planned before any is opened, since that gives a table offsets. It changes nothing. */
    List<TopicPlan> plan(List<Topic> topics) {
        TopicPlanner planner = new TopicPlanner(pipeline, cluster, notices);
        Map<TableLocation, Table> tables = new LinkedHashMap<>();
        topics.forEach(topic -> tables.computeIfAbsent(pipeline.route().tableOf(topic.name()), Table::open));
        List<Table> begun = pipeline.start() == null
                ? List.of()
                : tables.values().stream()
                        .filter(table -> !topicsOf(table).isEmpty())
                        .toList();
        begun.forEach(table ->
                notices.accept(Problem.of("%s is ignored, as %s has offsets already.", Option.START, table.location())
                        .remedy("%s moves them.", Command.of("reset-offsets"))));
        return topics.stream()
                .map(topic -> {
                    Table table = tables.computeIfAbsent(pipeline.route().tableOf(topic.name()), Table::open);
                    return planner.plan(
                            topic, table, remembered(topic, table).orElseGet(() -> fresh(topic, table, begun)));
                })
                .toList();
    }

    /** Stores the starts that no table is going to hold. */
    static void remember(Pipeline pipeline, List<TopicPlan> plans) {
        if (!Moment.LATEST.equals(pipeline.start())) {
            return;
        }
        Pattern pattern = pipeline.route().pattern();
        if (pattern != null) {
            FirstStart.ofPattern(pipeline, pattern).remember(plans);
            return;
        }
        plans.stream()
                .filter(plan -> !plan.isReady())
                .forEach(plan ->
                        FirstStart.ofTopic(pipeline, plan.topic().name()).remember(List.of(plan)));
    }

    private Optional<Map<TopicPartition, Long>> remembered(Topic topic, Table table) {
        if (!Moment.LATEST.equals(pipeline.start()) || topicsOf(table).contains(topic.name())) {
            return Optional.empty();
        }
        Pattern pattern = pipeline.route().pattern();
        FirstStart first =
                pattern == null ? FirstStart.ofTopic(pipeline, topic.name()) : FirstStart.ofPattern(pipeline, pattern);
        return first.read().map(stored -> {
            notices.accept(Problem.of(
                    "Topic %s is read from where %s first began, as %s says.",
                    topic.name(), Option.START.with("latest"), first));
            return stored.of(topic);
        });
    }

    private Map<TopicPartition, Long> fresh(Topic topic, Table table, List<Table> begun) {
        Moment start = pipeline.start();
        boolean appearedSince = Moment.LATEST.equals(start) && pipeline.route().pattern() != null && !begun.isEmpty();
        return start == null || begun.contains(table) || appearedSince
                ? Map.of()
                : start.offsets(cluster, topic.partitions());
    }

    private Set<String> topicsOf(Table table) {
        return table.exists() ? new Offsets(table.snapshot(), pipeline.name()).topics() : Set.of();
    }
}
