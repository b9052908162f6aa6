package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.source.PartitionSplit;
import io.alluvium.internal.table.Table;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * How one topic is to be read, before anything has been changed for it.
 *
 * @param schema the columns that its table has or is to get; null while no message has given any
 * @param starts the table's offset of each partition, or the one that it is to get
 * @param stops empty if the job runs until it is stopped
 * @param properties what the table should remember of the topic
 */
record TopicPlan(
        Topic topic,
        Table table,
        @Nullable StructType schema,
        Map<TopicPartition, Long> starts,
        Map<TopicPartition, Long> stops,
        Map<String, String> properties) {
    boolean isReady() {
        return schema != null;
    }

    List<PartitionSplit> splits() {
        return topic.partitions().stream()
                .map(partition -> new PartitionSplit(partition, stops.getOrDefault(partition, BatchConsumer.NO_STOP)))
                .toList();
    }
}
