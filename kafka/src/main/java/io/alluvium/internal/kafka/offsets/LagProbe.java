package io.alluvium.internal.kafka.offsets;

import com.google.common.collect.Comparators;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.table.TableSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/**
 * Measures a {@link Lag}, once. Offsets alone cannot: what lies between the table's and the end may be nothing but
 * transaction markers and aborted messages. So it reads each partition up to its first unread message.
 */
final class LagProbe {
    /** Only the first message is wanted, and there may be a thousand partitions. */
    private static final int FETCH_BYTES = 256 << 10;

    private final TableSnapshot snapshot;
    private final Cluster cluster;
    private final Instant now;
    private final List<PartitionLag> lags = new ArrayList<>();
    private final List<Problem> problems = new ArrayList<>();

    LagProbe(TableSnapshot snapshot, Cluster cluster) {
        this.snapshot = snapshot;
        this.cluster = cluster;
        now = snapshot.table().clock().instant();
    }

    Lag measure(Collection<String> pipelines) {
        for (String pipeline : pipelines) {
            Offsets offsets = new Offsets(snapshot, pipeline);
            Map<TopicPartition, Long> starts = new HashMap<>();
            for (String name : offsets.topics()) {
                readable(offsets, name).ifPresent(topic -> {
                    // A partition that was added since is read from its first message.
                    starts.putAll(cluster.earliest(topic.partitions()));
                    starts.putAll(offsets.of(name));
                });
            }
            lags.addAll(read(pipeline, starts));
        }
        return new Lag(List.copyOf(lags), List.copyOf(problems));
    }

    private Optional<Topic> readable(Offsets offsets, String name) {
        Optional<Topic> topic = cluster.find(List.of(name)).stream().findFirst();
        Optional<Problem> problem = topic.isEmpty()
                ? Optional.of(Problem.of(
                        "Topic %s, which %s has been reading, does not exist in %s: it was deleted, or these brokers are another cluster.",
                        name, snapshot.table().location(), cluster.connection()))
                : new Obstacles(offsets, topic.get(), cluster).find();
        problem.ifPresent(problems::add);
        return problem.isPresent() ? Optional.empty() : topic;
    }

    private Collection<PartitionLag> read(String pipeline, Map<TopicPartition, Long> starts) {
        Map<TopicPartition, PartitionLag> found = new TreeMap<>(Offsets.ORDER);
        starts.keySet().forEach(place -> found.put(place, new PartitionLag(pipeline, place, 0, Duration.ZERO)));
        try (BatchConsumer consumer = BatchConsumer.fetching(FETCH_BYTES, cluster)) {
            cluster.latest(starts.keySet())
                    .forEach((partition, end) -> consumer.read(partition, starts.getOrDefault(partition, end), end));
            while (!consumer.isDone()) {
                for (PolledBatch batch : consumer.pollOrFail()) {
                    if (!batch.records().isEmpty()) {
                        long messages = batch.records().size() + batch.backlog();
                        found.put(
                                batch.partition(), new PartitionLag(pipeline, batch.partition(), messages, age(batch)));
                        consumer.drop(batch.partition());
                    }
                }
            }
        }
        return found.values();
    }

    /** A message without a timestamp is taken to have waited since the table's last commit. */
    private Duration age(PolledBatch batch) {
        long time = batch.records().get(0).timestamp();
        Instant produced = time < 0 ? snapshot.timestamp() : Instant.ofEpochMilli(time);
        return Comparators.max(Duration.ZERO, Duration.between(produced, now));
    }
}
