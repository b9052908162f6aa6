package io.alluvium.internal.jobs.kafka;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/**
 * A topic as a cluster describes it.
 *
 * @param identity the ids of the cluster and the topic, which differ for a recreated topic of the same name
 */
public record Topic(String name, String identity, int partitionCount) implements Serializable {
    public List<TopicPartition> partitions() {
        return IntStream.range(0, partitionCount)
                .mapToObj(partition -> new TopicPartition(name, partition))
                .toList();
    }
}
