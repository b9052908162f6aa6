package io.alluvium.internal.kafka.offsets;

import com.google.common.collect.Comparators;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/**
 * How far a table is behind its topics.
 *
 * @param partitions those of the topics that can be read on
 * @param problems for each of the others, why not and what to do
 */
public record Lag(List<PartitionLag> partitions, List<Problem> problems) {
    /**
     * What a pipeline has yet to read of a partition.
     *
     * @param messages 0 exactly if there is none; past the first few thousand, transaction markers count too
     * @param age of the first of them by its timestamp, and zero if there is none
     */
    public record PartitionLag(String pipeline, TopicPartition partition, long messages, Duration age) {}

    /** Only the first message is wanted, and there may be a thousand partitions. */
    private static final int FETCH_BYTES = 256 << 10;

    /** Of every pipeline. The snapshot should have been taken just now, since ages are counted up to this call. */
    public static Lag of(TableSnapshot snapshot, Cluster cluster) {
        return of(snapshot, Progress.pipelines(snapshot), cluster);
    }

    public static Lag of(TableSnapshot snapshot, Collection<String> pipelines, Cluster cluster) {
        Instant now = snapshot.table().clock().instant();
        List<PartitionLag> lags = new ArrayList<>();
        List<Problem> problems = new ArrayList<>();
        for (String pipeline : pipelines) {
            Offsets offsets = new Offsets(snapshot, pipeline);
            Map<TopicPartition, Long> starts = new HashMap<>();
            for (String name : offsets.topics()) {
                Optional<Topic> topic = cluster.find(List.of(name)).stream().findFirst();
                Optional<Problem> problem = topic.isEmpty()
                        ? Optional.of(Problem.of("Topic " + name + ", which "
                                + snapshot.table().location() + " has been reading, does not exist in "
                                + cluster.connection() + ": it was deleted, or these brokers are another cluster."))
                        : new Obstacles(offsets, topic.get(), cluster).find();
                problem.ifPresentOrElse(problems::add, () -> {
                    // A partition that was added since is read from its first message.
                    starts.putAll(cluster.earliest(topic.orElseThrow().partitions()));
                    starts.putAll(offsets.of(name));
                });
            }
            lags.addAll(probe(offsets.progress(), starts, cluster, now));
        }
        return new Lag(lags, problems);
    }

    public long messages() {
        return partitions.stream().mapToLong(PartitionLag::messages).sum();
    }

    /** That of the oldest unread message, so a quiet topic has none however long ago the last commit was. */
    public Duration age() {
        return oldest().map(PartitionLag::age).orElse(Duration.ZERO);
    }

    /** Where the oldest unread message is. */
    public Optional<PartitionLag> oldest() {
        return partitions.stream().filter(lag -> lag.messages() > 0).max(Comparator.comparing(PartitionLag::age));
    }

    /**
     * Offsets alone cannot tell: what lies between the table's and the end may be nothing but transaction markers and
     * aborted messages. So this reads each partition up to its first unread message.
     */
    private static Collection<PartitionLag> probe(
            Progress progress, Map<TopicPartition, Long> starts, Cluster cluster, Instant now) {
        String pipeline = progress.pipeline();
        Map<TopicPartition, PartitionLag> found = new TreeMap<>(Offsets.ORDER);
        starts.keySet().forEach(place -> found.put(place, new PartitionLag(pipeline, place, 0, Duration.ZERO)));
        try (BatchConsumer consumer = BatchConsumer.fetching(FETCH_BYTES, cluster)) {
            cluster.latest(starts.keySet())
                    .forEach((partition, end) -> consumer.read(partition, starts.getOrDefault(partition, end), end));
            while (!consumer.isDone()) {
                for (PolledBatch batch : consumer.pollOrFail()) {
                    if (!batch.records().isEmpty()) {
                        // A message without a timestamp is taken to have waited since the table's last commit.
                        long time = batch.records().get(0).timestamp();
                        Instant produced = time < 0 ? progress.snapshot().timestamp() : Instant.ofEpochMilli(time);
                        Duration age = Comparators.max(Duration.ZERO, Duration.between(produced, now));
                        long messages = batch.records().size() + batch.backlog();
                        found.put(batch.partition(), new PartitionLag(pipeline, batch.partition(), messages, age));
                        consumer.drop(batch.partition());
                    }
                }
            }
        }
        return found.values();
    }
}
