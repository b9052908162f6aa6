package io.alluvium.internal.kafka;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.clients.consumer.ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG;

import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The first interceptor of every consumer, which keeps each poll as it was fetched. A user's interceptor that rebuilds
 * the poll may leave out its positions and leader epochs. Public, since Kafka creates it by name.
 */
public final class RawPolls implements ConsumerInterceptor<ByteBuffer, ByteBuffer> {
    private static final String RECEIVER = "alluvium.raw.polls";

    private @Nullable Receiver receiver;

    /** Gets each poll that is not empty, on the polling thread. */
    public interface Receiver {
        void fetched(ConsumerRecords<ByteBuffer, ByteBuffer> poll);
    }

    static Map<String, Object> install(Map<String, Object> config, Receiver receiver) {
        config.put(RECEIVER, receiver);
        String others = config.getOrDefault(INTERCEPTOR_CLASSES_CONFIG, "").toString();
        config.put(INTERCEPTOR_CLASSES_CONFIG, RawPolls.class.getName() + (others.isBlank() ? "" : "," + others));
        return config;
    }

    @Override
    public void configure(Map<String, ?> config) {
        receiver = (Receiver) config.get(RECEIVER);
    }

    @Override
    public ConsumerRecords<ByteBuffer, ByteBuffer> onConsume(ConsumerRecords<ByteBuffer, ByteBuffer> poll) {
        requireNonNull(receiver).fetched(poll);
        return poll;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void close() {}
}
