package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.jobs.decode.Letters;
import io.alluvium.internal.jobs.decode.RowMaker;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.Sampler;
import io.alluvium.internal.schemas.registry.RegistryClient;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.table.TableSnapshot;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Shows what a pipeline would do, and fails where it would fail at once. It changes nothing. */
public record DryRun(Pipeline pipeline, Cluster cluster, Consumer<String> out) {
    private static final int FAULTS_TO_SHOW = 3;

    public static void run(Pipeline pipeline, Consumer<String> out, IngestListener listener) {
        try (Cluster cluster = new KafkaCluster(pipeline.kafka())) {
            new DryRun(pipeline, cluster, out).run(listener);
        }
    }

    void run(IngestListener listener) {
        Submission.configuration(pipeline.execution());
        RegistrySettings registry = pipeline.decoding().decoder().registry();
        if (registry != null) {
            RegistryClient.of(registry).check();
            out.accept("The registry at " + registry + " answers.");
        }
        Ingest ingest = new Ingest(pipeline, cluster, listener);
        List<TopicPlan> plans = ingest.plan();
        ingest.checkSomeMatch(plans);
        plans.forEach(this::show);
        out.accept("This was a dry run: nothing was changed.");
    }

    private void show(TopicPlan plan) {
        out.accept("Topic " + plan.topic().name() + " of " + pipeline.kafka() + ", as "
                + pipeline.decoding().decoder().format() + ", into the "
                + (plan.table().exists() ? "table " : "new table ")
                + plan.table().location());
        Map<TopicPartition, Long> ends =
                plan.stops().isEmpty() ? cluster.latest(plan.topic().partitions()) : plan.stops();
        out.accept("Start offsets:");
        for (TopicPartition partition : plan.topic().partitions()) {
            long start = plan.starts().getOrDefault(partition, 0L);
            out.accept("  partition " + partition.partition() + ": " + start + ", with "
                    + Math.max(0, ends.getOrDefault(partition, start) - start) + " to read");
        }
        if (plan.schema() != null) {
            showSample(plan, plan.schema(), new Sampler(cluster).next(plan.starts(), ends));
        }
    }

    private void showSample(TopicPlan plan, StructType columns, List<ConsumerRecord<ByteBuffer, ByteBuffer>> sample) {
        TableSnapshot table = plan.table().preview(pipeline.definition(columns));
        RowMaker maker = new RowMaker(pipeline.decoding(), table, plan.topic().name());
        DecodedRows decoded = maker.make(sample);
        StructType schema = Schemas.merge(table.schema(), decoded.rows().schema(), true);
        out.accept("Schema:\n" + TopicOpener.describe(schema));
        maker.notices().forEach(notice -> out.accept(notice.toString()));
        if (!table.partitioning().isEmpty()) {
            out.accept("Partitioned by: " + table.partitioning());
        }
        Tally tally = decoded.tally();
        out.accept("Sample: messages " + tally.messages() + ", rows " + tally.rows() + ", dead letters "
                + tally.deadLetters()
                + (pipeline.decoding().where() == null ? "" : ", filtered out " + tally.filtered()));
        maker.faults().entrySet().stream()
                .limit(FAULTS_TO_SHOW)
                .forEach(fault ->
                        out.accept("  " + Letters.place(sample.get(fault.getKey())) + ": " + fault.getValue()));
        new BadMessageGuard(pipeline.badMessages(), !table.primaryKey().isEmpty()).check(sample, maker.faults());
    }
}
