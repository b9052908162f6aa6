package io.alluvium.internal.kafka.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.errors.Command;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.OffsetReset;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.kafka.offsets.ResetTarget;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.commit.Annotate;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A pipeline's offsets in a table, moved as a job, another engine or a user would move them. */
public record Reading(Table table, String pipeline, Cluster cluster) {
    /** The default pipeline, having begun the log's topic and read that log this far. */
    public static Reading upTo(Table table, Cluster cluster, MemoryLog log, long offset) {
        Reading reading = new Reading(table, "default", cluster);
        reading.begin(log.partition().topic());
        reading.readTo(log, offset);
        return reading;
    }

    public Offsets offsets() {
        return new Offsets(table.snapshot(), pipeline);
    }

    /** By partition. */
    public List<Long> next(String topic) {
        return List.copyOf(offsets().of(topic).values());
    }

    /** Gives every partition its first offset. */
    public void begin(String name) {
        Topic topic = cluster.topic(name);
        commit(offsets -> Notes.of("START OFFSETS")
                .and(offsets.adopt(topic, cluster.earliest(topic.partitions()), cluster.ends(topic.partitions()))));
    }

    /** Commits a partition's offset as a job does that has read this far under the present leader. */
    public void readTo(MemoryLog log, long offset) {
        commit(offsets -> Notes.of("STREAMING UPDATE")
                .parameter("pipeline", pipeline)
                .metric(CommitInfo.PENDING_MESSAGES, log.end().offset() - offset)
                .and(offsets.progress()
                        .setPosition(Offsets.inputOf(log.partition()), offset, log.epochAt(offset - 1))));
    }

    /** As another engine's log checkpoint does. */
    public void expire(MemoryLog log) {
        commit(offsets -> Notes.of("TEST").and(offsets.progress().clearPosition(Offsets.inputOf(log.partition()))));
    }

    /** Commits what is left of Spark's restore if no file differs: it puts back no transaction. */
    public void restoreAsSpark(long version) throws IOException {
        String entry = """
                {"commitInfo":{"timestamp":1,"operation":"RESTORE","operationParameters":{"version":%d},"engineInfo":"Spark"}}
                """.formatted(version);
        table.storage()
                .createIfAbsent(
                        "_delta_log/%020d.json".formatted(table.snapshot().version() + 1), entry.getBytes(UTF_8));
    }

    public OffsetReset reset(String topic, String to) {
        return new OffsetReset(table, pipeline, topic, ResetTarget.parse(to, "It takes"), cluster);
    }

    /** Does what the command does that a problem offers in this place. */
    public void follow(Problem problem, int index) {
        List<String> words = problem.remedies().stream()
                .flatMap(remedy -> remedy.arguments().stream())
                .filter(Command.class::isInstance)
                .map(command -> ((Command) command).words())
                .toList()
                .get(index);
        UnaryOperator<String> value = flag -> words.contains(flag) ? words.get(words.indexOf(flag) + 1) : null;
        assertThat(words).startsWith("reset-offsets", table.location().toString(), "--brokers", MemoryCluster.BROKERS);
        new Reading(table, Objects.requireNonNullElse(value.apply("--name"), "default"), cluster)
                .reset(value.apply("--topic"), value.apply("--to"))
                .commit(words.contains("--empty-table"));
    }

    private void commit(Function<Offsets, Notes> notes) {
        Annotate.NOTES.commit(table, attempt -> notes.apply(new Offsets(attempt.snapshot(), pipeline)));
    }
}
