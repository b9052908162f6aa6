package io.alluvium.internal.jobs.produce;

import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.load.files.BadRecordException;
import io.alluvium.internal.load.files.SourceFile;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;

/** Sends messages without waiting for each, and stops at the first that fails. */
final class Sender implements Produce.Outlet, AutoCloseable {
    private final KafkaConnection kafka;
    private final String topic;
    private final LongConsumer progress;
    private final Producer<byte[], byte[]> producer;
    private final AtomicLong acknowledged = new AtomicLong();
    private final AtomicReference<RuntimeException> failure = new AtomicReference<>();

    Sender(KafkaConnection kafka, String topic, LongConsumer progress) {
        this.kafka = kafka;
        this.topic = topic;
        this.progress = progress;
        producer = kafka.producer();
    }

    @Override
    public void send(byte @Nullable [] key, byte[] value, SourceFile file, long record) {
        Future<RecordMetadata> unused = producer.send(new ProducerRecord<>(topic, key, value), (metadata, error) -> {
            if (error == null) {
                progress.accept(acknowledged.incrementAndGet());
            } else if (failure.get() == null) {
                failure.compareAndSet(null, explain(error, file.place(record)));
            }
        });
        throwAnyFailure();
    }

    /** Waits for what is under way, and returns how many messages have arrived. */
    long settle() {
        producer.flush();
        return acknowledged.get();
    }

    long finish() {
        long sent = settle();
        throwAnyFailure();
        return sent;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }

    private void throwAnyFailure() {
        RuntimeException first = failure.get();
        if (first != null) {
            throw first;
        }
    }

    private RuntimeException explain(Exception error, String place) {
        Problem tooLarge = Problem.of("The message is too large.")
                .remedy(
                        "Raise the topic's max.message.bytes, and give %s.",
                        Option.KAFKA.with("max.request.size=BYTES"));
        return error instanceof RecordTooLargeException
                ? new BadRecordException(place, tooLarge)
                : kafka.explain(error);
    }
}
