package io.alluvium.internal.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Futures;
import io.alluvium.internal.cli.testing.Running;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/**
 * Three real brokers on loopback, each with a copy of every partition, and a controller that outlives them. Every
 * method returns once the cluster has settled. One thread drives it.
 */
public final class ThreeBrokers implements AutoCloseable {
    public static final List<Integer> BROKERS = List.of(1, 2, 3);

    private static final int CONTROLLER = 0;
    private static final int LARGEST_MESSAGE = 32 << 20;

    private final Path folder = Scratch.folder("kafka-cluster");
    private final Map<Integer, String> addresses = new HashMap<>();
    private final Map<Integer, KafkaRaftServer> running = new TreeMap<>();
    private final List<String> topics = new ArrayList<>();
    private final KafkaRaftServer controller;
    private final Admin controllerAdmin;
    private Admin admin;

    public ThreeBrokers() {
        String clusterId = Uuid.randomUuid().toString();
        for (int node = CONTROLLER; node <= BROKERS.size(); node++) {
            while (!addresses.containsKey(node)) {
                String address = "127.0.0.1:" + Ports.free();
                if (!addresses.containsValue(address)) {
                    addresses.put(node, address);
                }
            }
            format(node, clusterId);
        }
        controller = launch(CONTROLLER);
        BROKERS.forEach(broker -> running.put(broker, launch(broker)));
        controllerAdmin = Admin.create(client("bootstrap.controllers", addresses.get(CONTROLLER)));
        admin = Admin.create(client("bootstrap.servers", brokers()));
    }

    /** The value for {@code --brokers}. */
    public String brokers() {
        return BROKERS.stream().map(addresses::get).collect(joining(","));
    }

    /** A client that serves until the next broker is lost, and is not to be closed. */
    public Admin admin() {
        return admin;
    }

    /** Creates a topic with a new name, and returns that. All brokers must be running. */
    public String topic(int partitions) {
        String name = "replicated-" + topics.size();
        Futures.getUnchecked(admin.createTopics(List.of(new NewTopic(name, partitions, (short) BROKERS.size())))
                .all());
        topics.add(name);
        settle();
        return name;
    }

    /** A new producer that outwaits any upset, for the caller to close. */
    public KafkaProducer<byte[], byte[]> producer() {
        Map<String, Object> properties = client("bootstrap.servers", brokers());
        properties.putAll(Map.of("delivery.timeout.ms", 600_000, "max.block.ms", 600_000));
        properties.put("max.request.size", LARGEST_MESSAGE);
        return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Returns once every running broker has every message. */
    public void send(Stream<ProducerRecord<byte[], byte[]>> messages) {
        List<Future<?>> sent = new ArrayList<>();
        try (KafkaProducer<byte[], byte[]> producer = producer()) {
            messages.forEach(message -> sent.add(producer.send(message)));
        }
        sent.forEach(Futures::getUnchecked);
    }

    /** The offset that each partition of the topic gives out next. */
    public Map<Integer, Long> ends(String topic) {
        Map<Integer, Long> ends = new TreeMap<>();
        Futures.getUnchecked(admin.listOffsets(Maps.toMap(partitions(topic).keySet(), partition -> OffsetSpec.latest()))
                        .all())
                .forEach((partition, end) -> ends.put(partition.partition(), end.offset()));
        return ends;
    }

    /** Hands each partition of the topic to its next broker, with nothing lost. All brokers must be running. */
    public void moveLeaders(String topic) {
        Map<TopicPartition, Integer> leaders = new HashMap<>();
        Map<TopicPartition, Optional<NewPartitionReassignment>> orders = new HashMap<>();
        settle();
        partitions(topic).forEach((partition, state) -> {
            List<Integer> order = new ArrayList<>(BROKERS);
            Collections.rotate(order, -BROKERS.indexOf(state.leader().id()) - 1);
            leaders.put(partition, order.get(0));
            orders.put(partition, Optional.of(new NewPartitionReassignment(order)));
        });
        Futures.getUnchecked(admin.alterPartitionReassignments(orders).all());
        until("the leaders have moved", () -> {
            admin.electLeaders(ElectionType.PREFERRED, leaders.keySet())
                    .partitions()
                    .get();
            return partitions(topic).entrySet().stream()
                    .allMatch(each -> each.getValue().leader().id() == leaders.get(each.getKey()));
        });
        settle();
    }

    /** The broker goes without handing its partitions over. Its copies keep what they hold at this moment. */
    public void lose(int broker) {
        drop(broker);
        reconnect();
        settle();
    }

    /** A lost broker comes back, and catches up. */
    public void bringBack(int broker) {
        running.put(broker, launch(broker));
        settle();
    }

    /** All brokers are away at once, and come back with nothing lost. */
    public void restart() {
        BROKERS.forEach(this::drop);
        BROKERS.forEach(broker -> running.put(broker, launch(broker)));
        reconnect();
        settle();
    }

    /**
     * An unclean election: the other brokers go, and this lost one comes back to lead every partition. All messages
     * sent since {@link #lose} are gone, and their offsets are given out again. Then the others return as followers.
     */
    public void fallBackTo(int lost) {
        List<Integer> others = List.copyOf(running.keySet());
        others.forEach(this::drop);
        running.put(lost, launch(lost));
        reconnect();
        for (String topic : topics) {
            until("the stale broker leads", () -> {
                admin.electLeaders(ElectionType.UNCLEAN, partitions(topic).keySet())
                        .partitions()
                        .get();
                return partitions(topic).values().stream()
                        .allMatch(state -> state.leader().id() == lost);
            });
        }
        others.forEach(broker -> running.put(broker, launch(broker)));
        settle();
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        controllerAdmin.close(Duration.ZERO);
        running.values().forEach(ThreeBrokers::shutDown);
        shutDown(controller);
    }

    /** The controller is told, as a session short enough to wait for would also run out on a busy machine. */
    private void drop(int broker) {
        shutDown(running.remove(broker));
        Futures.getUnchecked(controllerAdmin.unregisterBroker(broker).all());
    }

    /** An admin client remembers each partition's leader, and waits a minute for one that has left the cluster. */
    private void reconnect() {
        admin.close(Duration.ZERO);
        admin = Admin.create(client("bootstrap.servers", brokers()));
    }

    private void settle() {
        for (String topic : topics) {
            until(
                    "the running brokers are in sync on " + topic,
                    () -> partitions(topic).values().stream().allMatch(this::isInSync)
                            && !ends(topic).isEmpty());
        }
    }

    private boolean isInSync(TopicPartitionInfo state) {
        return state.isr().stream().map(Node::id).collect(toSet()).equals(running.keySet());
    }

    private Map<TopicPartition, TopicPartitionInfo> partitions(String topic) {
        Map<TopicPartition, TopicPartitionInfo> partitions = new HashMap<>();
        Futures.getUnchecked(admin.describeTopics(List.of(topic)).allTopicNames())
                .get(topic)
                .partitions()
                .forEach(state -> partitions.put(new TopicPartition(topic, state.partition()), state));
        return partitions;
    }

    private static void until(String what, Callable<Boolean> condition) {
        await(what)
                .atMost(Running.PATIENCE)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .ignoreExceptions()
                .until(condition);
    }

    private static Map<String, Object> client(String bootstrap, String addresses) {
        return new HashMap<>(Map.of(bootstrap, addresses, "enable.metrics.push", false));
    }

    private String data(int node) {
        return folder.resolve("node-" + node).toString();
    }

    private void format(int node, String clusterId) {
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(node)
                    .setClusterId(clusterId)
                    .setControllerListenerName("CONTROLLER")
                    .setDirectories(List.of(data(node)))
                    .setMetadataLogDirectory(data(node))
                    .run();
        } catch (Exception e) {
            throw new IllegalStateException("Cannot format " + data(node), e);
        }
    }

    private KafkaRaftServer launch(int node) {
        Map<String, Object> config = new HashMap<>();
        config.put("node.id", node);
        config.put("process.roles", node == CONTROLLER ? "controller" : "broker");
        config.put("listeners", (node == CONTROLLER ? "CONTROLLER://" : "PLAINTEXT://") + addresses.get(node));
        config.put("controller.quorum.voters", CONTROLLER + "@" + addresses.get(CONTROLLER));
        config.put("controller.listener.names", "CONTROLLER");
        config.put("log.dirs", data(node));
        config.put("log.retention.ms", -1L);
        config.put("message.max.bytes", LARGEST_MESSAGE);
        config.put("auto.create.topics.enable", false);
        // Leaders change, and brokers leave, only when a test says so.
        config.put("auto.leader.rebalance.enable", false);
        config.put("controlled.shutdown.enable", false);
        config.put("broker.session.timeout.ms", 600_000);
        config.put("replica.lag.time.max.ms", 600_000L);
        config.put("broker.heartbeat.interval.ms", 500);
        config.put("replica.fetch.backoff.ms", 100);
        config.put("offsets.topic.num.partitions", 1);
        config.put("transaction.state.log.num.partitions", 1);
        config.put("log.cleaner.dedupe.buffer.size", 4L << 20);
        config.put("num.network.threads", 1);
        config.put("num.io.threads", 2);
        config.put("background.threads", 2);
        KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(config, false), Time.SYSTEM);
        server.startup();
        return server;
    }

    private static void shutDown(KafkaRaftServer server) {
        server.shutdown();
        server.awaitShutdown();
    }
}
