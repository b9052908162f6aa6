package io.alluvium.internal.bench.frame;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import io.alluvium.internal.bench.workload.Workload;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A broker in a process of its own, whose cost is no contender's, and the topics that were loaded into it. */
public final class Broker implements AutoCloseable {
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
        List<String> shared = List.of(
                "bootstrap.servers=" + address,
                "isolation.level=read_committed",
                "max.partition.fetch.bytes=4194304",
                "receive.buffer.bytes=-1",
                "fetch.max.wait.ms=50",
                "enable.metrics.push=false");
        Files.write(ownSettings(), shared);
        Files.write(consumerSettings(), Iterables.concat(shared, List.of("max.poll.records=10000")));
    }

    public String address() {
        return address;
    }

    /** The properties file that the peers' consumers are given. */
    public Path consumerSettings() {
        return folder.resolve("consumer.properties");
    }

    /** The start of a command line that has Alluvium ingest from here on the same terms as its peers. */
    public List<String> ingestArguments(String topic, Path schema, Path table) {
        return List.of(
                "ingest",
                "--brokers=" + address,
                "--kafka-config=" + ownSettings(),
                "--topic=" + topic,
                "--schema=" + schema,
                "--table=" + table,
                "--parallelism=2");
    }

    /** A topic with the workload's first so many messages, which is loaded unless an earlier run left it. */
    public Topic topic(Workload workload, int rows) throws IOException {
        String name = workload.name() + "-" + rows;
        Path checksum = folder.resolve(name + ".checksum");
        if (!Files.exists(checksum)) {
            System.err.println("Loading " + name);
            try (Feeder feeder = new Feeder(address, name)) {
                Files.writeString(checksum, Long.toString(feeder.load(workload, rows)));
            }
        }
        cache(name);
        return new Topic(name, workload, schemaFile(workload), rows, Long.parseLong(Files.readString(checksum)));
    }

    public Path schemaFile(Workload workload) throws IOException {
        return workload.schemaFile(folder);
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }

    /** On loopback, the first touch of a page that the broker has just read from its disk is charged to the consumer. */
    private void cache(String topic) throws IOException {
        for (Path file : MoreFiles.fileTraverser().breadthFirst(folder.resolve("data"))) {
            if (file.toString().matches(".*/" + Pattern.quote(topic) + "-\\d+/\\d+\\.log")) {
                Files.copy(file, OutputStream.nullOutputStream());
            }
        }
    }

    /** The same but for the size of a poll, which Alluvium chooses by its table. */
    private Path ownSettings() {
        return folder.resolve("alluvium.properties");
    }
}
