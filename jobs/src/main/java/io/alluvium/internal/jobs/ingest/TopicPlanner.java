package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.decode.Sample;
import io.alluvium.internal.jobs.kafka.KafkaCluster;
import io.alluvium.internal.jobs.kafka.Topic;
import io.alluvium.internal.jobs.offsets.Offsets;
import io.alluvium.internal.jobs.pipeline.Moment;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.jobs.pipeline.Pipeline.BadMessages;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Settings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Works out a topic's table and offsets, and refuses whatever would stop the job later. It changes nothing. */
final class TopicPlanner {
    private final Pipeline pipeline;
    private final KafkaCluster cluster;
    private final Consumer<String> notices;
    private final Set<String> noticed = new HashSet<>();

    TopicPlanner(Pipeline pipeline, KafkaCluster cluster, Consumer<String> notices) {
        this.pipeline = pipeline;
        this.cluster = cluster;
        this.notices = notices;
    }

    /** For a topic that is there at submission, to which {@code --start} and {@code --until} apply. */
    TopicPlan planAtSubmission(Topic topic) {
        Table table = Table.open(pipeline.route().tableOf(topic.name()));
        Moment start = pipeline.start();
        if (start != null && table.exists() && !offsets(table.snapshot()).all().isEmpty()) {
            notice("--start is ignored, as " + table.location() + " has offsets already. alluvium reset-offsets"
                    + " moves them.");
            start = null;
        }
        return plan(topic, table, start == null ? Map.of() : start.offsets(cluster, topic.partitions()));
    }

    /** A partition that has no offset in the table, nor in {@code wanted}, starts at its first message. */
    TopicPlan plan(Topic topic, Table table, Map<TopicPartition, Long> wanted) {
        Map<TopicPartition, Long> starts = cluster.earliest(topic.partitions());
        starts.replaceAll((partition, first) -> Math.max(first, wanted.getOrDefault(partition, first)));
        Moment until = pipeline.until();
        Map<TopicPartition, Long> stops = until == null ? Map.of() : until.offsets(cluster, topic.partitions());
        StructType schema;
        if (table.exists()) {
            TableSnapshot snapshot = table.snapshot();
            Progress.pipelines(snapshot);
            offsets(snapshot).check(topic, cluster);
            starts.putAll(offsets(snapshot).of(topic.name()));
            schema = snapshot.schema();
        } else {
            schema = schemaOfNewTable(topic, starts, stops);
        }
        if (schema != null) {
            new FitCheck(pipeline, table.preview(pipeline.definition(schema)), this::notice).run(topic.name());
        }
        return new TopicPlan(topic, table, schema, new HashMap<>(starts), stops, Map.of());
    }

    private Sample sample(Topic topic, Map<TopicPartition, Long> starts, Map<TopicPartition, Long> stops) {
        return Sample.take(pipeline.kafka(), starts, stops.isEmpty() ? cluster.latest(topic.partitions()) : stops);
    }

    private @Nullable StructType schemaOfNewTable(
            Topic topic, Map<TopicPartition, Long> starts, Map<TopicPartition, Long> stops) {
        DecoderSettings settings = pipeline.decoding()
                .decoderFor(
                        pipeline.layout().partitioning(),
                        pipeline.layout().primaryKey(),
                        Settings.parse(pipeline.layout().settings()));
        StructType decoded = MessageDecoders.declaredSchema(settings);
        if (decoded == null) {
            Sample sample = sample(topic, starts, stops);
            decoded = sample.schema(settings);
            if (decoded.size() == 0) {
                explainNoSchema(topic, sample, sample.firstFault(settings));
                return null;
            }
        }
        FitCheck.checkNames(pipeline.decoding(), decoded, this::notice);
        return pipeline.decoding().storedSchema(decoded);
    }

    /** A live topic is waited for, since its first message being bad must not stop the job. */
    private void explainNoSchema(Topic topic, Sample sample, Optional<String> fault) {
        boolean hopeless = pipeline.until() != null || sample.records().size() >= BadMessages.WINDOW;
        String cause = sample.records().isEmpty()
                ? "Topic " + topic.name() + " has no message to take a schema from."
                : "No message of topic " + topic.name() + " gives a column when read as "
                        + pipeline.decoding().decoder().format() + ". "
                        + fault.map(first -> "The first bad one is at " + first + " ")
                                .orElse("")
                        + "Check --format, --schema, --registry and --columns.";
        if (hopeless && !sample.records().isEmpty()) {
            throw new AlluviumException(cause);
        }
        notice(cause + (hopeless ? " No table is created." : " Its table is created with the first good message."));
    }

    private Offsets offsets(TableSnapshot snapshot) {
        return new Offsets(new Progress(snapshot, pipeline.name()));
    }

    private void notice(String text) {
        if (noticed.add(text)) {
            notices.accept(text);
        }
    }
}
