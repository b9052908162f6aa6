package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.source.PartitionSplit;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * What is decided once when a job is submitted, and stays the same however often it restarts.
 *
 * @param splits of the topics that are opened
 * @param opened the topics whose tables have their offsets, each with the columns that its table had then
 * @param waitingStarts where to start the topics that have given no schema yet
 */
record Submission(
        Pipeline pipeline,
        long epoch,
        int brokerCount,
        List<PartitionSplit> splits,
        Map<Topic, StructType> opened,
        Map<TopicPartition, Long> waitingStarts)
        implements Serializable {}
