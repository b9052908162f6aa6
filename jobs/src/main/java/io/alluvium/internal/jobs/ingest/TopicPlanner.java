package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.decode.KnownKeys;
import io.alluvium.internal.jobs.decode.NamedFields;
import io.alluvium.internal.jobs.decode.SuppliedColumns;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.Moment;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.Obstacles;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.changes.KeyEncoding;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/** Works out a topic's table and offsets, and refuses whatever would stop the job later. It changes nothing. */
record TopicPlanner(Pipeline pipeline, Cluster cluster, Consumer<Problem> notices) {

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
        Map<String, String> properties = new HashMap<>();
        if (schema != null) {
            TableSnapshot preview = table.preview(pipeline.definition(schema));
            new FitCheck(pipeline, preview).run(topic.name());
            if (checkMessages(topic, preview, samples, properties)) {
                learnKeys(topic, preview, samples, properties);
            } else {
                notices.accept(
                        Problem.of("Topic " + topic.name() + " has no message yet to check the table's columns and the"
                                + " options against. It is read once it has one."));
                schema = null;
            }
        }
        return new TopicPlan(topic, table, schema, new HashMap<>(starts), stops, properties);
    }

    /** Returns false if that has to wait for a message. */
    private boolean checkMessages(
            Topic topic, TableSnapshot table, TopicSamples samples, Map<String, String> properties) {
        boolean isNew = new Offsets(table, pipeline.name()).of(topic.name()).isEmpty();
        NamedFields names = NamedFields.of(pipeline.decoding(), table);
        if (names.needSample(table)) {
            if (isNew
                    && samples.wide().get().records().isEmpty()
                    && !pipeline.decoding().decoder().hasOnlyDeclaredFields()) {
                return false;
            }
            names.check(samples.wide().get());
            properties.putAll(names.toRemember(new Progress(table, pipeline.name())));
        }
        SuppliedColumns rows = new SuppliedColumns(pipeline.decoding(), table);
        // Where all messages are bad, the job is the one to say why.
        return !isNew
                || !rows.dependOnSchema()
                || rows.checkSchema(samples.wide().get(), topic.name())
                || !samples.wide().get().records().isEmpty();
    }

    /** A writer's first message may be a tombstone, whose key cannot show how it is encoded. */
    private void learnKeys(Topic topic, TableSnapshot table, TopicSamples samples, Map<String, String> properties) {
        DecoderSettings settings =
                pipeline.decoding().decoderFor(table.partitioning(), table.primaryKey(), table.settings());
        KnownKeys keys = new KnownKeys(table, topic.name(), settings.keys().format());
        if (keys.areWanted() && samples.mayBeRead()) {
            Set<KeyEncoding> seen = samples.next().get().keyEncodings(settings, table.schema());
            properties.putAll(keys.toRemember(
                    seen.isEmpty() ? samples.wide().get().keyEncodings(settings, table.schema()) : seen));
        }
    }
}
