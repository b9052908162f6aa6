package io.alluvium.internal.cli.report;

import io.alluvium.internal.cli.ingest.LagComplaint;
import io.alluvium.internal.jobs.status.TableStatus;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.kafka.offsets.Lag;
import io.alluvium.internal.table.TableSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka says of a table's pipelines just now. The log alone cannot tell a dead job from a quiet topic.
 *
 * @param messages null if the lag is not known
 * @param age of the oldest unread message, in milliseconds
 * @param note what is wrong or not known; empty if all is well
 */
record IngestState(TableStatus.State state, @Nullable Long messages, long age, String note) {
    static IngestState unknown(String why) {
        return new IngestState(TableStatus.State.UNKNOWN, null, 0, why);
    }

    static IngestState of(TableSnapshot snapshot, KafkaConnection kafka) {
        try (KafkaCluster cluster = new KafkaCluster(kafka)) {
            Lag lag = Lag.of(snapshot, cluster);
            TableStatus status = TableStatus.of(snapshot, lag, TableStatus.USUAL_LIMIT);
            return new IngestState(
                    status.state(),
                    lag.problems().isEmpty() ? lag.messages() : null,
                    lag.age().toMillis(),
                    LagComplaint.of(status).orElse(""));
        }
    }
}
