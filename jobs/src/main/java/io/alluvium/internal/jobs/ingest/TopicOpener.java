package io.alluvium.internal.jobs.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.Position;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.deadletters.Ledgers;
import io.alluvium.internal.table.progress.Progress;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Commits where a topic starts, and what it is, before any of it is read. It creates the table in the same commit.
 *
 * <p>It leaves claiming the epoch to the job. A job manager that recovers an application runs the main method again,
 * and then resumes the job that it had: the new epoch would fence that job, with none to take its place.
 */
record TopicOpener(Pipeline pipeline, Cluster cluster, long epoch, Consumer<Problem> notices) {
    /** @param withSettings false where the table may have had {@code --set} already, and been changed since */
    void open(TopicPlan plan, boolean withSettings) {
        TableDefinition definition = pipeline.definition(requireNonNull(plan.schema()));
        if (plan.table().exists()) {
            Progress progress = new Progress(plan.table().snapshot(), pipeline.name());
            new Ledgers(plan.table(), pipeline.name()).finish(progress.snapshot());
            if (!withSettings && !progress.positions().isEmpty()) {
                definition = definition.withSettings(Map.of());
            }
        }
        Map<TopicPartition, Position> ends = cluster.ends(plan.topic().partitions());
        CommitResult result =
                Annotate.NOTES.commit(plan.table(), definition, attempt -> start(plan, ends, attempt.snapshot()));
        if (result.committed() && result.version() == 0) {
            String sampled = ", with the schema of a sample of topic "
                    + plan.topic().name() + ":\n" + describe(result.snapshot().schema());
            boolean inferred = pipeline.decoding().decoder().schema() == null;
            notices.accept(Problem.of("Created " + plan.table().location() + (inferred ? sampled : ".")));
            definition.notice(result.snapshot()).ifPresent(notices);
        }
    }

    static String describe(StructType schema) {
        return schema.fields().stream().map(field -> "  " + field).collect(joining("\n"));
    }

    private Notes start(TopicPlan plan, Map<TopicPartition, Position> ends, TableSnapshot snapshot) {
        Topic topic = plan.topic();
        Progress progress = new Progress(snapshot, pipeline.name());
        Offsets offsets = new Offsets(progress);
        progress.checkNotFenced(epoch);
        if (offsets.areOfAnother(topic)) {
            throw plan.table().conflict("another writer has begun another topic " + topic.name());
        }
        Map<TopicPartition, Long> missing = new HashMap<>(plan.starts());
        missing.keySet().removeAll(offsets.of(topic.name()).keySet());
        String operation = snapshot.version() < 0 ? "CREATE TABLE" : "START OFFSETS";
        Notes notes = missing.isEmpty()
                ? Notes.NONE
                : Notes.of(operation).parameter("pipeline", pipeline.name()).parameter("topic", topic.name());
        return notes.and(offsets.adopt(topic, missing, ends))
                .properties(plan.properties())
                .and(pipeline.route()
                        .deadLettersOf(topic.name())
                        .map(place -> DeadLetters.remember(progress, place))
                        .orElse(Notes.NONE));
    }
}
