package io.alluvium.internal.it.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.commit.Annotate;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients and brokers that behave otherwise than the usual ones. */
class KafkaClientsIT {
    @TempDir
    Path folder;

    /** Written as for a client that had no positions in its polls. */
    public static final class Rebuilder implements ConsumerInterceptor<ByteBuffer, ByteBuffer> {
        @Override
        public ConsumerRecords<ByteBuffer, ByteBuffer> onConsume(ConsumerRecords<ByteBuffer, ByteBuffer> poll) {
            return new ConsumerRecords<>(Maps.toMap(poll.partitions(), poll::records), Map.of());
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void configure(Map<String, ?> config) {}

        @Override
        public void close() {}
    }

    @Test
    void anInterceptorThatRebuildsEachPollLosesNothing() {
        Flow flow = Flow.in(folder, 2);
        flow.produce(0, 500);

        flow.catchUp("--kafka", "interceptor.classes=" + Rebuilder.class.getName(), "--kafka", "max.poll.records=70")
                .succeeded();

        flow.assertOnceEach(500);
    }

    @Test
    void aTableFromBrokersWithoutTopicIdsAdoptsTheIdAfterTheirUpgrade() throws Exception {
        Flow flow = Flow.in(folder, 1);
        flow.produce(0, 10);
        flow.catchUp().succeeded();
        Table table = Table.open(TableLocation.of(flow.table()));
        String property = "alluvium.v1:default:source:" + flow.topic();
        String identity = table.snapshot().properties().get(property);
        Annotate.NOTES.commit(
                table, attempt -> Notes.NONE.property(property, identity.replaceFirst("/.*", "/" + Uuid.ZERO_UUID)));

        flow.catchUp().succeeded();

        assertThat(table.snapshot().properties()).containsEntry(property, identity);
    }

    @Test
    void aTopicThatTheBrokerDoesNotKnowAtFirstIsAskedForAgain() {
        try (KafkaCluster cluster = KafkaCluster.ofRunningJob(KafkaConnection.to(Kafka.brokers()))) {
            assertThat(cluster.topicNames()).doesNotContain("belated");
            CompletableFuture<Void> creation = CompletableFuture.runAsync(
                    () -> Kafka.createTopic("belated", 3),
                    CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS));

            assertThat(cluster.topic("belated").partitionCount()).isEqualTo(3);
            creation.join();
        }
    }
}
