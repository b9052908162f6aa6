package io.alluvium.internal.cli.report;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.kafka.KafkaCluster;
import io.alluvium.internal.jobs.kafka.KafkaConnection;
import io.alluvium.internal.jobs.status.Lag;
import io.alluvium.internal.jobs.status.TableStatus;
import io.alluvium.internal.table.TableSnapshot;
import java.util.List;
import org.apache.kafka.common.KafkaException;

/**
 * What Kafka says of a table's pipelines just now. The log alone cannot tell a dead job from a quiet topic.
 *
 * @param age of the oldest unread message, in milliseconds
 */
record IngestState(TableStatus.State state, long messages, long age, List<String> problems) {
    /** Brokers that do not answer are a problem to show, beside all else that is known of the table. */
    static IngestState of(TableSnapshot snapshot, KafkaConnection kafka) {
        try (KafkaCluster cluster = new KafkaCluster(kafka)) {
            Lag lag = Lag.of(snapshot, cluster);
            TableStatus.State state = TableStatus.of(snapshot, lag).state(TableStatus.USUAL_LIMIT);
            return new IngestState(state, lag.messages(), lag.age().toMillis(), lag.problems());
        } catch (AlluviumException | KafkaException e) {
            return new IngestState(TableStatus.State.UNKNOWN, 0, 0, List.of(String.valueOf(e.getMessage())));
        }
    }
}
