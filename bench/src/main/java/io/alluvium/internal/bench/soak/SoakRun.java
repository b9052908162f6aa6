package io.alluvium.internal.bench.soak;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.alluvium.internal.bench.frame.Broker;
import io.alluvium.internal.bench.frame.Feeder;
import io.alluvium.internal.bench.frame.Launcher;
import io.alluvium.internal.bench.frame.TableFacts;
import io.alluvium.internal.bench.workload.Lineitem;
import io.alluvium.internal.bench.workload.Workload;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** One ingest job under a steady feed, sampled as it runs, and its table checked against what was sent. */
final class SoakRun {
    private static final int SAMPLES = 60;
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final Pattern METRICS_ADDRESS = Pattern.compile("Metrics are at (\\S+)");

    /** Rowgroups and files are small, so that half an hour sees what months would. Retention is the default. */
    private static final List<String> OPTIONS = List.of(
            "--commit-interval=1s",
            "--metrics-port=0",
            "--set=compaction.interval=10s",
            "--set=rowgroup.max-rows=50000",
            "--set=file.target-size=8MB");

    private final Workload workload = new Lineitem();
    private final Launcher launcher;
    private final Path table;
    private final int rows;
    private final List<Vitals> samples = new ArrayList<>();
    private volatile boolean ended;

    record Result(List<Vitals> samples, TableSnapshot table) {}

    SoakRun(Launcher launcher, int rows) {
        this.launcher = launcher;
        this.rows = rows;
        table = launcher.folder().resolve("table");
    }

    Result run(Broker broker) throws Exception {
        String topic = "soak-" + UUID.randomUUID();
        List<String> arguments = new ArrayList<>(broker.ingestArguments(topic, broker.schemaFile(workload), table));
        arguments.addAll(OPTIONS);
        try (Feeder feeder = new Feeder(broker.address(), topic)) {
            CompletableFuture<Long> checksum = CompletableFuture.supplyAsync(() -> feed(feeder));
            launcher.alluviumUntil(checksum, arguments.toArray());
            check(checksum.join());
            return new Result(List.copyOf(samples), snapshot());
        } finally {
            ended = true;
        }
    }

    private long feed(Feeder feeder) {
        try {
            await("the job's start", () -> metricsAddress().isPresent());
            long checksum = workload.generate(rows, new SteadyFeed(feeder, rows / SAMPLES, this::sample, () -> ended));
            feeder.flush();
            await("the last commit", () -> snapshot().liveRows() >= rows && deadLetters() >= badMessages());
            return checksum;
        } catch (Exception e) {
            throw new IllegalStateException("The soak failed: see " + launcher.log(), e);
        }
    }

    /** It scrapes the job as well, since the reporter is part of what must not leak. */
    private void sample() {
        try {
            String metrics = Resources.toString(metricsAddress().orElseThrow().toURL(), UTF_8);
            Files.writeString(launcher.folder().resolve("metrics.txt"), metrics);
            samples.add(Vitals.of(job(), launcher.folder().resolve("heap-%02d.txt".formatted(samples.size()))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The benchmark's other child is the broker, which is older. */
    private static ProcessHandle job() {
        return ProcessHandle.current()
                .children()
                .max(Comparator.comparing(child -> child.info().startInstant().orElseThrow()))
                .orElseThrow();
    }

    private void check(long checksum) throws IOException {
        TableFacts facts = TableFacts.of(table, workload.checksumColumn());
        checkState(facts.rows() == rows, "The table has %s rows of %s", facts.rows(), rows);
        checkState(facts.checksum() == checksum, "The table has other rows than the topic");
        checkState(deadLetters() == badMessages(), "There are %s dead letters of %s", deadLetters(), badMessages());
        // A restart would free whatever had leaked.
        checkState(
                !Files.readString(launcher.log()).contains("Restarting"), "The job restarted: see %s", launcher.log());
    }

    private long badMessages() {
        return rows / SteadyFeed.ROWS_PER_BAD_MESSAGE;
    }

    private long deadLetters() {
        return DeadLetters.of(snapshot()).stream()
                .mapToLong(letters -> letters.snapshot().liveRows())
                .sum();
    }

    private TableSnapshot snapshot() {
        return Table.open(TableLocation.of(table)).snapshot();
    }

    private Optional<URI> metricsAddress() throws IOException {
        String log = Files.exists(launcher.log()) ? Files.readString(launcher.log()) : "";
        return METRICS_ADDRESS.matcher(log).results().findFirst().map(found -> URI.create(found.group(1)));
    }

    private void await(String what, Callable<Boolean> condition) throws Exception {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!condition.call()) {
            checkState(!ended && Instant.now().isBefore(deadline), "Gave up waiting for %s", what);
            sleepUninterruptibly(Duration.ofSeconds(1));
        }
    }
}
