package io.alluvium.internal.kafka;

import com.google.common.collect.Maps;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Asks the leaders whether their logs are the ones in which positions were taken. It needs only Describe. */
public final class Divergences {
    private Divergences() {}

    /** For each log that has diverged, the first offset that differs, or empty if Kafka cannot name that. */
    public static Map<TopicPartition, OptionalLong> find(Cluster cluster, Map<TopicPartition, Position> positions) {
        Map<TopicPartition, Position> verifiable = Maps.filterValues(positions, Position::hasLeaderEpoch);
        Map<TopicPartition, OptionalLong> diverged = new HashMap<>();
        Map<TopicPartition, Position> underNewLeader = new HashMap<>();
        cluster.ends(verifiable.keySet()).forEach((partition, end) -> {
            Position position = verifiable.getOrDefault(partition, end);
            if (end.leaderEpoch() > position.leaderEpoch()) {
                underNewLeader.put(partition, position);
            } else if (end.hasLeaderEpoch() && end.leaderEpoch() < position.leaderEpoch()) {
                // A consumer would wait for ever for a leader of our epoch.
                diverged.put(partition, OptionalLong.empty());
            }
        });
        if (!underNewLeader.isEmpty()) {
            validate(cluster, underNewLeader, diverged);
        }
        return diverged;
    }

    private static void validate(
            Cluster cluster, Map<TopicPartition, Position> positions, Map<TopicPartition, OptionalLong> diverged) {
        try (Consumer<ByteBuffer, ByteBuffer> consumer =
                cluster.consumer(Map.of(), new ByteBufferDeserializer(), poll -> {})) {
            consumer.assign(positions.keySet());
            // A consumer gives no position while any of its partitions lacks one.
            positions.forEach((partition, position) -> consumer.seek(partition, position.offset()));
            // A consumer validates a position only if it knows the leader when it seeks, and this has it look them up.
            consumer.endOffsets(positions.keySet());
            positions.forEach((partition, position) -> {
                try {
                    consumer.seek(partition, position.forSeek());
                    consumer.position(partition);
                } catch (LogTruncationException e) {
                    OffsetAndMetadata first = e.divergentOffsets().get(partition);
                    diverged.put(partition, first == null ? OptionalLong.empty() : OptionalLong.of(first.offset()));
                    consumer.seek(partition, position.offset());
                }
            });
        } catch (KafkaException e) {
            throw cluster.connection().explain(e);
        }
    }
}
