package io.alluvium.internal.jobs.ingest;

import com.google.common.collect.Maps;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/** Applies {@code --start}, which holds for a pipeline's first start alone, to the topics that are there at submission. */
record Starts(Pipeline pipeline, Cluster cluster, Consumer<Problem> notices) {

    /** All topics are planned before any is opened, since that gives a table offsets. It changes nothing. */
    List<TopicPlan> plan() {
        Map<TableLocation, Table> opened = new HashMap<>();
        Map<Topic, Table> tables = Maps.toMap(
                pipeline.route().find(cluster),
                topic -> opened.computeIfAbsent(pipeline.route().tableOf(topic.name()), Table::open));
        List<Table> begun = tables.values().stream()
                .distinct()
                .filter(table -> pipeline.start() != null && !topicsOf(table).isEmpty())
                .toList();
        begun.forEach(table ->
                notices.accept(Problem.of("%s is ignored, as %s has offsets already.", Option.START, table.location())
                        .remedy("%s moves them.", Command.of("reset-offsets"))));
        TopicPlanner planner = new TopicPlanner(pipeline, cluster, notices);
        List<TopicPlan> plans = new ArrayList<>();
        tables.forEach((topic, table) -> plans.add(
                planner.plan(topic, table, remembered(topic, table).orElseGet(() -> fresh(topic, table, begun)))));
        return plans;
    }

    /** Stores the starts that no table is going to hold. */
    static void remember(Pipeline pipeline, List<TopicPlan> plans) {
        if (!Moment.LATEST.equals(pipeline.start())) {
            return;
        }
        if (pipeline.route().pattern() != null) {
            FirstStart.ofPattern(pipeline).remember(plans);
            return;
        }
        plans.stream()
                .filter(plan -> !plan.isReady())
                .forEach(plan -> FirstStart.of(pipeline, plan.topic().name()).remember(List.of(plan)));
    }

    private Optional<Map<TopicPartition, Long>> remembered(Topic topic, Table table) {
        if (!Moment.LATEST.equals(pipeline.start()) || topicsOf(table).contains(topic.name())) {
            return Optional.empty();
        }
        FirstStart first = FirstStart.of(pipeline, topic.name());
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
