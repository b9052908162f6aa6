package io.alluvium.internal.jobs.ingest;

import com.google.common.collect.Maps;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Command;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.Moment;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.Obstacles;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.progress.Progress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/** Works out a topic's table and offsets, and refuses whatever would stop the job later. It changes nothing. */
record TopicPlanner(Pipeline pipeline, Cluster cluster, Consumer<Problem> notices) {
    /**
     * The topics that are there at submission, with {@code --start} applied, which holds for a pipeline's first start
     * alone. All are planned before any is opened, since that gives a table offsets.
     */
    List<TopicPlan> planAll() {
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
        List<TopicPlan> plans = new ArrayList<>();
        tables.forEach((topic, table) ->
                plans.add(plan(topic, table, remembered(topic, table).orElseGet(() -> fresh(topic, table, begun)))));
        return plans;
    }

    /** A partition that has no offset in the table, nor in {@code wanted}, starts at its first message. */
    TopicPlan plan(Topic topic, Table table, Map<TopicPartition, Long> wanted) {
        Map<TopicPartition, Long> starts = cluster.earliest(topic.partitions());
        starts.replaceAll((partition, first) -> Math.max(first, wanted.getOrDefault(partition, first)));
        Moment until = pipeline.until();
        Map<TopicPartition, Long> stops = until == null ? Map.of() : until.offsets(cluster, topic.partitions());
        if (table.exists()) {
            Offsets offsets = new Offsets(table.snapshot(), pipeline.name());
            // Refuses the offsets of a newer release.
            Progress.pipelines(offsets.progress().snapshot());
            new Obstacles(offsets, topic, cluster).check();
            starts.putAll(offsets.of(topic.name()));
        }
        TopicSamples samples = TopicSamples.of(cluster, topic, starts, stops);
        StructType schema = table.exists()
                ? table.snapshot().schema()
                : new FirstSchema(pipeline, topic, table, notices).find(samples);
        Optional<Map<String, String>> learnt = Optional.empty();
        if (schema != null) {
            learnt = new FitCheck(pipeline, table.preview(pipeline.definition(schema)), topic.name(), samples).run();
            if (learnt.isEmpty()) {
                notices.accept(
                        Problem.of("Topic " + topic.name() + " has no message yet to check the table's columns and the"
                                + " options against. It is read once it has one."));
                schema = null;
            }
        }
        return new TopicPlan(topic, table, schema, new HashMap<>(starts), stops, learnt.orElse(Map.of()));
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
