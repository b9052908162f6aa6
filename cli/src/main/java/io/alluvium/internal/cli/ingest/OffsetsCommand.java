package io.alluvium.internal.cli.ingest;

import com.google.common.collect.Maps;
import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.jobs.pipeline.KafkaOptions;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.Obstacles;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "offsets",
        description = "Shows how far each Kafka partition has been read and, with --brokers, its lag.")
public final class OffsetsCommand implements Action {
    public record Row(String name, String topic, int partition, long nextOffset) {}

    public record RowWithLag(
            String name,
            String topic,
            int partition,
            long nextOffset,
            @Nullable Long lag) {}

    @Mixin
    private TableArgument table = new TableArgument();

    @Mixin
    private KafkaOptions kafka = new KafkaOptions();

    @Mixin
    private Output output = new Output();

    @Override
    public void run(Terminal terminal) throws IOException {
        TableSnapshot snapshot = table.open().snapshot();
        Optional<KafkaConnection> connection = kafka.optionalConnection();
        List<Row> rows = new ArrayList<>();
        for (String name : Progress.pipelines(snapshot)) {
            new Offsets(snapshot, name)
                    .all()
                    .forEach((partition, next) ->
                            rows.add(new Row(name, partition.topic(), partition.partition(), next)));
        }
        if (connection.isEmpty()) {
            output.print(terminal, Row.class, rows);
            return;
        }
        try (Cluster cluster = new KafkaCluster(connection.get())) {
            Map<String, Map<TopicPartition, Long>> ends = Maps.toMap(
                    Progress.pipelines(snapshot), name -> ends(new Offsets(snapshot, name), cluster, terminal));
            output.print(
                    terminal,
                    RowWithLag.class,
                    rows.stream()
                            .map(row -> withLag(row, ends.getOrDefault(row.name, Map.of())))
                            .toList());
        }
    }

    private static RowWithLag withLag(Row row, Map<TopicPartition, Long> ends) {
        Long end = ends.get(new TopicPartition(row.topic, row.partition));
        Long lag = end == null ? null : Math.max(0, end - row.nextOffset);
        return new RowWithLag(row.name, row.topic, row.partition, row.nextOffset, lag);
    }

    private static Map<TopicPartition, Long> ends(Offsets offsets, Cluster cluster, Terminal terminal) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        for (String name : offsets.topics()) {
            List<Topic> found = cluster.find(List.of(name));
            if (found.isEmpty() || offsets.areOfAnother(found.get(0))) {
                terminal.warn("Topic " + name + " has no lag to show: it was deleted or recreated, or these brokers"
                        + " are another cluster.");
            } else {
                new Obstacles(offsets, found.get(0), cluster).find().ifPresent(terminal::warn);
                ends.putAll(cluster.latest(found.get(0).partitions()));
            }
        }
        return ends;
    }
}
