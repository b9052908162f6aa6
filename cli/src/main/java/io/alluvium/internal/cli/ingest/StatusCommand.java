package io.alluvium.internal.cli.ingest;

import com.google.common.collect.Lists;
import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Failure;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.compaction.TableShape;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.pipeline.Choices;
import io.alluvium.internal.jobs.pipeline.KafkaOptions;
import io.alluvium.internal.jobs.status.TableStatus;
import io.alluvium.internal.jobs.status.TableStatus.State;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.kafka.offsets.Lag;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.text.Durations;
import io.alluvium.internal.text.Text;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Says whether a table keeps up with its topics. With --brokers it tells a dead job from a quiet"
                + " topic.")
public final class StatusCommand implements Action {
    /**
     * @param lag in messages
     * @param deadLetters empty if some cannot be counted
     */
    public record Row(
            State state,
            long version,
            Instant lastCommit,
            Optional<Instant> lastDataCommit,
            Optional<Long> lag,
            Optional<Double> lagSeconds,
            long rows,
            Optional<Long> deadLetters,
            long compactionBacklog,
            long compactionBacklogBytes,
            List<String> problems) {}

    @Mixin
    private TableArgument table = new TableArgument();

    @Mixin
    private KafkaOptions kafka = new KafkaOptions();

    @Option(
            names = "--max-lag",
            paramLabel = "D",
            description = "Exits 1 if an unread message is older than this. Without --brokers, if the last commit of"
                    + " rows or offsets is.")
    private @Nullable String maxLag;

    @Option(names = "--name", paramLabel = "NAME", description = "Measures this pipeline's lag alone. Default: all.")
    private @Nullable String name;

    @Mixin
    private Output output = new Output();

    @Override
    public void run(Terminal terminal) {
        Duration limit =
                maxLag == null ? TableStatus.USUAL_LIMIT : Choices.parse("--max-lag", maxLag, Durations::parse);
        Optional<KafkaConnection> connection = kafka.optionalConnection();
        TableSnapshot snapshot = table.open().withFiles().snapshot();
        TableStatus status = TableStatus.of(snapshot, lag(snapshot, connection, terminal), limit);
        Row row = row(status, deadLetters(snapshot, terminal));
        output.printOne(terminal, row);
        Optional<String> complaint = LagComplaint.of(status);
        if (complaint.isPresent() && (row.state == State.BROKEN || maxLag != null)) {
            throw new AlluviumException(complaint.get());
        }
        complaint.ifPresent(terminal::warn);
        if (row.state == State.UNKNOWN && maxLag != null) {
            checkLastCommit(row, limit);
        }
    }

    private @Nullable Lag lag(TableSnapshot snapshot, Optional<KafkaConnection> connection, Terminal terminal) {
        Set<String> pipelines = Progress.pipelines(snapshot);
        if (name != null && !pipelines.contains(name)) {
            String known =
                    pipelines.isEmpty() ? "no pipeline" : "only these pipelines: " + String.join(", ", pipelines);
            throw new UsageException(
                    "--name is '" + name + "', but " + snapshot.table().location() + " has " + known + ".");
        }
        if (pipelines.isEmpty() || connection.isEmpty()) {
            terminal.notice(
                    pipelines.isEmpty()
                            ? "No topic has been ingested into this table, so it has no lag."
                            : "Add --brokers for the lag. Without it, a quiet topic looks like a dead job.");
            return null;
        }
        try (KafkaCluster cluster = new KafkaCluster(connection.get())) {
            return Lag.of(snapshot, name == null ? pipelines : Set.of(name), cluster);
        }
    }

    private static Optional<Long> deadLetters(TableSnapshot snapshot, Terminal terminal) {
        try {
            List<String> missing = DeadLetters.missing(snapshot);
            missing.forEach(terminal::warn);
            return Optional.of(DeadLetters.of(snapshot).stream()
                            .mapToLong(letters -> letters.snapshot().liveRows())
                            .sum())
                    .filter(count -> missing.isEmpty());
        } catch (AlluviumException | UncheckedIOException e) {
            terminal.warn("The dead letters cannot be counted. " + Failure.describe(e));
            return Optional.empty();
        }
    }

    private static Row row(TableStatus status, Optional<Long> deadLetters) {
        TableShape shape = TableShape.of(status.snapshot());
        Optional<Lag> lag = Optional.ofNullable(status.lag());
        // A sum that leaves a topic out would pass for a healthy one.
        Optional<Lag> whole = lag.filter(known -> known.problems().isEmpty());
        return new Row(
                status.state(),
                status.snapshot().version(),
                status.snapshot().timestamp(),
                status.lastDataCommit(),
                whole.map(Lag::messages),
                whole.map(known -> known.age().toMillis() / 1e3),
                shape.liveRows(),
                deadLetters,
                shape.dueSteps(),
                shape.dueBytes(),
                Lists.transform(lag.map(Lag::problems).orElse(List.of()), Problem::toString));
    }

    private static void checkLastCommit(Row row, Duration limit) {
        Optional<Duration> age = row.lastDataCommit.map(time -> Duration.between(time, Instant.now()));
        if (age.isEmpty() || age.get().compareTo(limit) > 0) {
            throw new AlluviumException("No rows or offsets have been committed for "
                    + age.map(known -> Text.roughly(known) + ", which is ").orElse("") + "more than "
                    + Durations.format(limit) + ".");
        }
    }
}
