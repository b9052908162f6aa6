package io.alluvium.internal.bench.frame;

import static com.google.common.base.Preconditions.checkState;

import io.alluvium.internal.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A broker in a process of its own, whose cost is no contender's, and the topics that were loaded into it. */
public final class Broker implements AutoCloseable {
    private static final int PARTITIONS = 4;

    private final Path folder;
    private final Process process;
    private final String address;

    /** @param checksum the sum of the workload's {@link Workload#checksumColumn} */
    public record Topic(String name, Workload workload, Path schema, long rows, long checksum) {}

    Broker(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
        Path log = folder.resolve("output.log");
        ProcessBuilder builder = new ProcessBuilder(
                        Launcher.ALLUVIUM.toString(), "broker", "--port", "0", "--dir", folder + "/data")
                .redirectError(log.toFile());
        builder.environment().putAll(Map.of("JAVA_OPTS", "-Xmx1g", "ALLUVIUM_LOG_DIR", folder.toString()));
        process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
        address = process.inputReader().readLine();
        checkState(address != null, "The broker did not start: %s", Files.readString(log));
        Files.write(
                consumerSettings(),
                List.of(
                        "bootstrap.servers=" + address,
                        "isolation.level=read_committed",
                        "max.poll.records=10000",
                        "max.partition.fetch.bytes=4194304",
                        "receive.buffer.bytes=-1",
                        "fetch.max.wait.ms=50",
                        "enable.metrics.push=false"));
    }

    public String address() {
        return address;
    }

    /** The properties file that every contender's consumers are given. */
    public Path consumerSettings() {
        return folder.resolve("consumer.properties");
    }

    /** A topic with the workload's first so many messages, which is loaded unless an earlier run left it. */
    public Topic topic(Workload workload, int rows) throws IOException, InterruptedException, ExecutionException {
        String name = workload.name() + "-" + rows;
        Path checksum = folder.resolve(name + ".checksum");
        if (!Files.exists(checksum)) {
            System.err.println("Loading " + name);
            try (Admin admin = Admin.create(Map.of("bootstrap.servers", address, "enable.metrics.push", false))) {
                admin.createTopics(List.of(new NewTopic(name, PARTITIONS, (short) 1)))
                        .all()
                        .get();
            }
            Files.writeString(checksum, Long.toString(load(name, workload, rows)));
        }
        Path schema = Files.writeString(
                folder.resolve(name + ".avsc"), workload.schema().toString());
        return new Topic(name, workload, schema, rows, Long.parseLong(Files.readString(checksum)));
    }

    private long load(String topic, Workload workload, int rows) throws IOException {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                address,
                "compression.type",
                "lz4",
                "batch.size",
                256 << 10,
                "linger.ms",
                1000,
                // A new partition's first batch can be refused, and later ones must not overtake it.
                "max.in.flight.requests.per.connection",
                1,
                "enable.metrics.push",
                false);
        AtomicReference<Exception> failure = new AtomicReference<>();
        long checksum;
        try (Producer<byte[], byte[]> producer =
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            checksum = workload.generate(rows, (group, value) -> {
                var message = new ProducerRecord<byte[], byte[]>(topic, group % PARTITIONS, null, value);
                var unused = producer.send(message, (position, error) -> failure.compareAndSet(null, error));
            });
        }
        if (failure.get() != null) {
            throw new IOException("Loading " + topic + " failed", failure.get());
        }
        return checksum;
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
