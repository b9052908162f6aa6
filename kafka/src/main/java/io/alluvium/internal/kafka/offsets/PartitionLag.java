package io.alluvium.internal.kafka.offsets;

import java.time.Duration;
import org.apache.kafka.common.TopicPartition;

/**
 * What a pipeline has yet to read of a partition.
 *
 * @param messages 0 exactly if there is none; past the first few thousand, transaction markers count too
 * @param age of the first of them by its timestamp, and zero if there is none
 */
public record PartitionLag(String pipeline, TopicPartition partition, long messages, Duration age) {}
