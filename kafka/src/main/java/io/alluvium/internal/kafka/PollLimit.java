package io.alluvium.internal.kafka;

import java.nio.ByteBuffer;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Hands values through without a copy, and ends a poll that has grown too large. Kafka bounds a poll by its count of
 * messages and by their compressed size, so large messages that compress well could fill any heap. When a deserializer
 * throws, the consumer returns the messages before that one and offers it again in the next poll.
 */
final class PollLimit implements Deserializer<ByteBuffer> {
    static final long MAX_BYTES = 16 << 20;

    private final long maxBytes;
    private long bytes;

    PollLimit(long maxBytes) {
        this.maxBytes = Math.min(maxBytes, MAX_BYTES);
    }

    void startPoll() {
        bytes = 0;
    }

    /** Of the values in this poll so far. */
    long bytes() {
        return bytes;
    }

    @Override
    public @Nullable ByteBuffer deserialize(String topic, Headers headers, @Nullable ByteBuffer value) {
        if (bytes > maxBytes) {
            throw new SerializationException("This poll is full");
        }
        if (value != null) {
            bytes += value.remaining();
        }
        return value;
    }

    @Override
    public @Nullable ByteBuffer deserialize(String topic, byte @Nullable [] value) {
        return value == null ? null : ByteBuffer.wrap(value);
    }
}
