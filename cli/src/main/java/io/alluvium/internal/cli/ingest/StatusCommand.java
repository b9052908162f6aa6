package io.alluvium.internal.cli.ingest;

import static java.util.Objects.requireNonNull;

import io.alluvium.internal.cli.shell.Action;
import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.TableArgument;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.cli.shell.Text;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.kafka.KafkaCluster;
import io.alluvium.internal.jobs.kafka.KafkaConnection;
import io.alluvium.internal.jobs.kafka.KafkaOptions;
import io.alluvium.internal.jobs.pipeline.Choices;
import io.alluvium.internal.jobs.status.Lag;
import io.alluvium.internal.jobs.status.PartitionLag;
import io.alluvium.internal.jobs.status.TableStatus;
import io.alluvium.internal.jobs.status.TableStatus.State;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Durations;
import java.io.IOException;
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
    /** @param lag in messages */
    public record Row(
            State state,
            long version,
            Instant lastCommit,
            Optional<Instant> lastDataCommit,
            Optional<Long> lag,
            Optional<Double> lagSeconds,
            long rows,
            long deadLetters,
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
    public void run(Terminal terminal) throws IOException {
        Duration limit =
                maxLag == null ? TableStatus.USUAL_LIMIT : Choices.parse("--max-lag", maxLag, Durations::parse);
        Optional<KafkaConnection> connection = kafka.optionalConnection();
        TableSnapshot snapshot = table.open().snapshot();
        TableStatus status = TableStatus.of(snapshot, lag(snapshot, connection, terminal));
        Row row = row(status, limit);
        output.printOne(terminal, row);
        if (row.state == State.BROKEN) {
            throw new AlluviumException(String.join("\n", row.problems));
        }
        if (row.state == State.BEHIND || row.state == State.STALLED) {
            String complaint = describe(requireNonNull(status.lag()), row.state, limit);
            if (maxLag != null) {
                throw new AlluviumException(complaint);
            }
            terminal.warn(complaint);
        }
        if (row.state == State.UNKNOWN && maxLag != null) {
            checkLastCommit(row, limit);
        }
    }

    private @Nullable Lag lag(TableSnapshot snapshot, Optional<KafkaConnection> connection, Terminal terminal) {
        Set<String> pipelines = Progress.pipelines(snapshot);
        if (name != null && !pipelines.contains(name)) {
            throw new UsageException(
                    "--name is '" + name + "', but " + snapshot.table().location() + " has "
                            + (pipelines.isEmpty()
                                    ? "no pipeline."
                                    : "only these pipelines: " + String.join(", ", pipelines) + "."));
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

    private static Row row(TableStatus status, Duration limit) {
        Optional<Lag> lag = Optional.ofNullable(status.lag());
        // A sum that leaves a topic out would pass for a healthy one.
        Optional<Lag> whole = lag.filter(known -> known.problems().isEmpty());
        return new Row(
                status.state(limit),
                status.snapshot().version(),
                status.snapshot().timestamp(),
                status.lastDataCommit(),
                whole.map(Lag::messages),
                whole.map(known -> known.age().toMillis() / 1e3),
                status.shape().liveRows(),
                status.deadLetters(),
                status.shape().dueSteps(),
                status.shape().dueBytes(),
                lag.map(Lag::problems).orElse(List.of()));
    }

    private static String describe(Lag lag, State state, Duration limit) {
        PartitionLag oldest = lag.oldest().orElseThrow();
        boolean several =
                lag.partitions().stream().anyMatch(other -> !other.pipeline().equals(oldest.pipeline()));
        return "The oldest of " + Text.count(lag.messages(), "unread message") + ", in partition "
                + oldest.partition().partition() + " of topic "
                + oldest.partition().topic() + ", has waited "
                + Text.roughly(oldest.age()) + ", which is more than " + Durations.format(limit) + ". The pipeline '"
                + oldest.pipeline() + "' "
                + (state == State.BEHIND
                        ? "still commits. If it does not catch up, raise its --parallelism."
                        : "has not committed in that time: its job is not running, or is stuck.")
                + (several ? " If it is a backfill that has ended, ask about another with --name." : "");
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
