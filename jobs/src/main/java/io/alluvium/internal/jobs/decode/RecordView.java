package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.schemas.messages.Message;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Shows one Kafka record after another to a decoder, without a copy. */
final class RecordView implements Message.Headers {
    /** So many records stay in the processor's cache while they are decoded. */
    static final int GROUP = 128;

    private static final int CACHE_LINE = 64;
    private static final int MOST_PREFETCHED = 4096;

    private final Message message = new Message().setHeaders(this);
    private @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> current;

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the reads.
    private int prefetched;

    /** Much of a poll has left the cache by now. This loop waits for many reads at once, where a decoder waits for each. */
    void prefetch(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, int from, int to) {
        int sum = 0;
        for (int index = from; index < to; index++) {
            ByteBuffer value = records.get(index).value();
            if (value != null && value.hasRemaining()) {
                byte[] bytes = value.array();
                int start = value.arrayOffset() + value.position();
                int last = start + Math.min(value.remaining(), MOST_PREFETCHED) - 1;
                sum += bytes[last] + bytes[(start + last) >>> 1];
                // That was all of a short one, for which a loop would cost more than it saves.
                for (int at = start; last - start > 3 * CACHE_LINE && at < last; at += CACHE_LINE) {
                    sum += bytes[at];
                }
            }
        }
        prefetched = sum;
    }

    /** The records from this one on. */
    IntFunction<Message> from(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, int first) {
        return index -> of(records.get(first + index));
    }

    Message of(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        current = record;
        message.setTopic(record.topic());
        ByteBuffer key = record.key();
        if (key == null) {
            message.setKey(null, 0, 0);
        } else {
            message.setKey(key.array(), key.arrayOffset() + key.position(), key.remaining());
        }
        ByteBuffer value = record.value();
        return value == null
                ? message.setValue(null, 0, 0)
                : message.setValue(value.array(), value.arrayOffset() + value.position(), value.remaining());
    }

    @Override
    public byte @Nullable [] last(String name) {
        Header header = current == null ? null : current.headers().lastHeader(name);
        return header == null ? null : header.value();
    }
}
