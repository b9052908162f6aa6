package io.alluvium.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.kafka.testing.MemoryCluster;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class SamplerTest {
    private final MemoryCluster cluster = new MemoryCluster();
    private final Sampler sampler = new Sampler(cluster);

    @Test
    void aBusyPartitionLeavesRoomForAQuietOneAndTombstonesAreLeftOut() {
        cluster.create("t", 2).addIds(3000);
        cluster.log("t", 1).put("k", null).addIds(1);

        var sample = sampler.next(cluster.earliest(partitions()), cluster.latest(partitions()));

        assertThat(sample)
                .hasSize(1001)
                .last()
                .extracting(ConsumerRecord::partition, ConsumerRecord::offset)
                .containsExactly(1, 1L);
        assertThat(cluster.consumers()).allMatch(consumer -> consumer.closed());
    }

    @Test
    void manyPartitionsShareTheCountAndTheFetches() {
        cluster.create("t", 64).addIds(300);
        partitions().forEach(partition -> cluster.log(partition).addIds(1));

        assertThat(sampler.next(cluster.earliest(partitions()), cluster.latest(partitions())))
                .hasSize(10_000 / 64 + 63);
        assertThat(cluster.consumerDefaults()).containsEntry("max.partition.fetch.bytes", "524288");
    }

    @Test
    void nothingToReadTakesNoConsumerButTheNewestMessagesAreStillThere() {
        cluster.create("t", 1).addIds(1500);
        Map<TopicPartition, Long> ends = cluster.latest(partitions());

        assertThat(sampler.next(ends, ends)).isEmpty();
        assertThat(cluster.consumers()).isEmpty();
        assertThat(sampler.newest(ends))
                .extracting(ConsumerRecord::offset)
                .hasSize(1000)
                .startsWith(500L)
                .endsWith(1499L);
    }

    private List<TopicPartition> partitions() {
        return cluster.topic("t").partitions();
    }
}
