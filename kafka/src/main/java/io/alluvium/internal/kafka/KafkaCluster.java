package io.alluvium.internal.kafka;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import io.alluvium.internal.errors.AlluviumException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.LeaderNotAvailableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a cluster knows about its topics. Thread-safe; every call blocks until the cluster answers or times out. */
public final class KafkaCluster implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaCluster.class);
    private static final int TOPICS_TO_NAME = 10;

    private static final Duration PAUSE = Duration.ofMillis(250);

    private final KafkaConnection connection;
    private final Duration patience;
    private volatile Admin admin;

    public KafkaCluster(KafkaConnection connection) {
        this(connection, Duration.ofSeconds(2));
    }

    /** @param patience how long a topic must stay unknown, since a broker that has just started may not know it yet */
    private KafkaCluster(KafkaConnection connection, Duration patience) {
        this.connection = connection;
        this.patience = patience;
        admin = connection.admin();
    }

    /** For topics that are known to have existed, of which it takes longer to believe that they are gone. */
    public static KafkaCluster ofRunningJob(KafkaConnection connection) {
        return new KafkaCluster(connection, Duration.ofSeconds(20));
    }

    public KafkaConnection connection() {
        return connection;
    }

    public String brokers() {
        return connection.brokers();
    }

    public int brokerCount() {
        return await(admin.describeCluster().nodes()).size();
    }

    /** Kafka's own topics are left out. */
    public SortedSet<String> topicNames() {
        return new TreeSet<>(await(admin.listTopics().names()));
    }

    /** Describes those of the topics that exist. */
    public List<Topic> find(Collection<String> names) {
        Patience attempts = new Patience(patience, PAUSE);
        List<Topic> found = describe(names);
        while (found.size() < names.size() && attempts.pause()) {
            found = describe(names);
        }
        return found;
    }

    public Topic topic(String name) {
        return find(List.of(name)).stream().findFirst().orElseThrow(() -> missing(name));
    }

    public Map<TopicPartition, Long> earliest(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.earliest());
    }

    /** The last stable offsets: nothing below them belongs to an open transaction. */
    public Map<TopicPartition, Long> latest(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest());
    }

    /** The high watermarks, past open transactions too, each with the epoch of its present leader. */
    public Map<TopicPartition, Position> ends(Collection<TopicPartition> partitions) {
        return positions(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /** The first message of each partition that is not older than {@code time}, or else the partition's end. */
    public Map<TopicPartition, Long> at(Collection<TopicPartition> partitions, Instant time) {
        // The ends come first, so that a message which arrives between the two calls is not passed over.
        Map<TopicPartition, Long> found = latest(partitions);
        offsets(partitions, OffsetSpec.forTimestamp(Math.max(0, time.toEpochMilli())))
                .forEach((partition, offset) -> {
                    if (offset >= 0) {
                        found.put(partition, offset);
                    }
                });
        return found;
    }

    /** How long the topic keeps a tombstone, or empty if it is not compacted. Kafka's default, if we may not ask. */
    public Optional<Duration> tombstoneRetention(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        Map<String, String> config = new HashMap<>();
        try {
            await(admin.describeConfigs(List.of(resource)).all())
                    .values()
                    .forEach(found -> found.entries().forEach(entry -> config.put(entry.name(), entry.value())));
        } catch (AlluviumException e) {
            LOG.warn("Topic {} is taken to keep tombstones for a day. {}", topic, e.getMessage());
        }
        String policy = config.get(TopicConfig.CLEANUP_POLICY_CONFIG);
        String millis = config.get(TopicConfig.DELETE_RETENTION_MS_CONFIG);
        return policy != null && !policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT)
                ? Optional.empty()
                : Optional.of(millis == null ? Duration.ofDays(1) : Duration.ofMillis(Long.parseLong(millis)));
    }

    Node leader(TopicPartition partition) {
        return await(admin.describeTopics(List.of(partition.topic())).allTopicNames()).values().stream()
                .flatMap(topic -> topic.partitions().stream())
                .filter(state -> state.partition() == partition.partition()
                        && state.leader() != null
                        && !state.leader().isEmpty())
                .map(TopicPartitionInfo::leader)
                .findFirst()
                .orElseThrow(() -> connection.explain(new LeaderNotAvailableException(partition + " has no leader")));
    }

    /** Gives a consumer group these offsets, without waiting. */
    public CompletableFuture<Void> copyToGroup(String group, Map<TopicPartition, Long> offsets) {
        return admin.alterConsumerGroupOffsets(group, Maps.transformValues(offsets, OffsetAndMetadata::new))
                .all()
                .toCompletionStage()
                .toCompletableFuture();
    }

    /** For requests that have no method here. Pass their futures to {@link #await}. */
    public Admin admin() {
        return admin;
    }

    public <T> T await(Future<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw connection.explain(e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private List<Topic> describe(Collection<String> names) {
        KafkaFuture<String> clusterId = admin.describeCluster().clusterId();
        Map<String, KafkaFuture<TopicDescription>> described =
                admin.describeTopics(names).topicNameValues();
        return names.stream()
                .flatMap(name -> awaitIfKnown(described.getOrDefault(name, KafkaFuture.completedFuture(null))).stream())
                .map(topic -> Topic.of(
                        topic.name(),
                        await(clusterId),
                        topic.topicId(),
                        topic.partitions().size()))
                .toList();
    }

    private Map<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec spec) {
        return new HashMap<>(
                Maps.transformValues(positions(partitions, spec, IsolationLevel.READ_COMMITTED), Position::offset));
    }

    private Map<TopicPartition, Position> positions(
            Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation) {
        Patience attempts = new Patience(patience, PAUSE);
        while (true) {
            try {
                return Maps.transformValues(
                        await(admin.listOffsets(
                                        Maps.toMap(partitions, partition -> spec), new ListOffsetsOptions(isolation))
                                .all()),
                        found -> Position.of(found.offset(), found.leaderEpoch()));
            } catch (UncheckedIOException e) {
                if (Throwables.getRootCause(e) instanceof TimeoutException) {
                    forgetLeaders();
                }
                if (!isUnknownTopic(e) || !attempts.pause()) {
                    throw e;
                }
            }
        }
    }

    /** An admin client remembers the leaders, and waits in vain for one that has left the cluster. */
    private synchronized void forgetLeaders() {
        Admin old = admin;
        admin = connection.admin();
        old.close(Duration.ZERO);
    }

    private static boolean isUnknownTopic(RuntimeException failure) {
        return Throwables.getRootCause(failure) instanceof UnknownTopicOrPartitionException;
    }

    private Optional<TopicDescription> awaitIfKnown(Future<TopicDescription> answer) {
        try {
            return Optional.ofNullable(await(answer));
        } catch (RuntimeException e) {
            if (isUnknownTopic(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private AlluviumException missing(String name) {
        List<String> others = List.copyOf(topicNames());
        String present = others.isEmpty()
                ? "It has no topics yet; alluvium produce creates one."
                : "Create it, or name one of its topics: "
                        + String.join(", ", others.subList(0, Math.min(others.size(), TOPICS_TO_NAME)))
                        + (others.size() > TOPICS_TO_NAME
                                ? " and " + (others.size() - TOPICS_TO_NAME) + " more."
                                : ".");
        return new AlluviumException("Topic " + name + " does not exist in " + connection + ". " + present);
    }
}
