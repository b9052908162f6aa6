package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.schemas.messages.Message;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Shows one Kafka record after another to a decoder, without a copy. */
final class RecordView implements Message.Headers {
    private final Message message = new Message().setHeaders(this);
    private @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> current;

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
