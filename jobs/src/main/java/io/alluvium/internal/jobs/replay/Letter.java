package io.alluvium.internal.jobs.replay;

import java.nio.ByteBuffer;
import java.util.BitSet;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * A dead letter that now gives rows.
 *
 * @param overridden those of its rows whose key has changed again since; filled as that is found out
 */
record Letter(String id, ConsumerRecord<ByteBuffer, ByteBuffer> record, BitSet overridden) {
    TopicPartition partition() {
        return new TopicPartition(record.topic(), record.partition());
    }
}
