package io.alluvium.internal.cli.broker;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.base.Throwables;
import com.google.common.net.InetAddresses;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Exit;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A Kafka cluster of one node, which is its own controller and listens on loopback only. */
public final class EmbeddedBroker implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final int NODE = 1;

    private final KafkaRaftServer server;
    private final String address;

    private EmbeddedBroker(KafkaRaftServer server, String address) {
        this.server = server;
        this.address = address;
    }

    /**
     * Returns once clients are served.
     *
     * @param folder empty, absent, or that of an earlier broker, whose topics come back
     * @param port 0 for any free one
     * @param properties server properties that win over ours, except that {@code listeners} adds to ours
     */
    public static EmbeddedBroker start(Path folder, int port, Map<String, String> properties) throws IOException {
        Path data = Files.createDirectories(folder).toAbsolutePath().normalize();
        String address = HOST + ":" + claim(port);
        KafkaConfig config = new KafkaConfig(configure(data, address, properties), false);
        try {
            formatIfNew(data);
            requireUnused(data);
            KafkaRaftServer server = new KafkaRaftServer(config, Time.SYSTEM);
            server.startup();
            return new EmbeddedBroker(server, address);
        } catch (Exception e) {
            Throwables.throwIfInstanceOf(e, AlluviumException.class);
            String cause = Throwables.getRootCause(e).getMessage();
            throw new AlluviumException("The broker in " + folder + " did not start: " + cause, e);
        }
    }

    /** The value for {@code --brokers}. */
    public String address() {
        return address;
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }

    /** The port, or for 0 any, if nothing listens on it at the moment. */
    private static int claim(int port) throws IOException {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddresses.forString(HOST), port));
            return socket.getLocalPort();
        } catch (BindException e) {
            throw new AlluviumException(
                    "Cannot listen on port " + port + ": " + e.getMessage() + ". Choose another with --port.", e);
        }
    }

    /** Kafka takes this lock too, but halts the JVM without a word if it cannot. */
    private static void requireUnused(Path data) throws IOException {
        try (FileChannel lock = FileChannel.open(data.resolve(".lock"), CREATE, WRITE)) {
            if (lock.tryLock() == null) {
                throw new AlluviumException("Another broker is using " + data + ". Stop it, or choose another folder.");
            }
        }
    }

    /** Kafka ends the process on a fault such as a full disk. This gives the user a reason first. */
    public static void explainFatalFaults(Terminal terminal) {
        Exit.Procedure halt = (status, message) -> {
            terminal.error("The embedded broker failed, as it does on a full disk. Its log has the cause.");
            Runtime.getRuntime().halt(1);
        };
        Exit.setHaltProcedure(halt);
        Exit.setExitProcedure(halt);
    }

    private static void formatIfNew(Path data) throws Exception {
        if (Files.exists(data.resolve("meta.properties"))) {
            return;
        }
        // Kafka takes every folder in there for a partition, and halts the JVM over one that is not.
        try (Stream<Path> entries = Files.list(data)) {
            if (entries.findAny().isPresent()) {
                throw new AlluviumException(data + " holds files that are not a broker's. Choose an empty folder.");
            }
        }
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8))
                .setNodeId(NODE)
                .setClusterId(Uuid.randomUuid().toString())
                .setControllerListenerName("CONTROLLER")
                .setDirectories(List.of(data.toString()))
                .setMetadataLogDirectory(data.toString())
                .run();
    }

    private static Map<String, String> configure(Path data, String address, Map<String, String> properties)
            throws IOException {
        if (data.toString().contains(",")) {
            throw new AlluviumException("Kafka cannot keep its data in " + data + ", as the path has a comma.");
        }
        String controller = HOST + ":" + claim(0);
        Map<String, String> config = new HashMap<>();
        config.put("process.roles", "broker,controller");
        config.put("node.id", String.valueOf(NODE));
        config.put("controller.quorum.voters", NODE + "@" + controller);
        config.put("controller.listener.names", "CONTROLLER");
        config.put(
                "listener.security.protocol.map",
                "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL");
        config.put("log.dirs", data.toString());
        config.put("log.retention.ms", "-1");
        for (String topic : List.of("offsets.topic", "transaction.state.log", "share.coordinator.state.topic")) {
            config.put(topic + ".replication.factor", "1");
            config.put(topic + ".num.partitions", "1");
        }
        config.put("transaction.state.log.min.isr", "1");
        config.put("share.coordinator.state.topic.min.isr", "1");
        config.put("group.initial.rebalance.delay.ms", "0");
        // Starting and stopping each take a heartbeat or two.
        config.put("broker.heartbeat.interval.ms", "500");
        // A busy machine must not get its only broker fenced, but a start after a kill has to wait this long.
        config.put("broker.session.timeout.ms", "20000");
        config.put("log.cleaner.dedupe.buffer.size", String.valueOf(4 << 20));
        config.put("num.network.threads", "2");
        config.put("num.io.threads", "2");
        config.put("background.threads", "2");
        config.putAll(properties);
        config.merge(
                "listeners",
                "PLAINTEXT://" + address + ",CONTROLLER://" + controller,
                (added, ours) -> ours + "," + added);
        return config;
    }
}
