package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.kafka.BatchConsumer;
import io.alluvium.internal.jobs.kafka.KafkaConnection;
import io.alluvium.internal.jobs.kafka.PolledBatch;
import io.alluvium.internal.schemas.BadMessageException;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.Message;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.schemas.MessageFormat;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** The next messages of every partition of a topic, tombstones aside. */
public record Sample(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
    private static final int PER_PARTITION = 1000;
    private static final int MAX_MESSAGES = 10_000;
    private static final long MAX_BYTES = 32 << 20;

    /** Reads no further than {@code ends}. */
    public static Sample take(KafkaConnection kafka, Map<TopicPartition, Long> starts, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> stops = new HashMap<>(ends);
        stops.entrySet().removeIf(end -> end.getValue() <= starts.getOrDefault(end.getKey(), Long.MAX_VALUE));
        if (stops.isEmpty()) {
            return new Sample(List.of());
        }
        try (BatchConsumer consumer = new BatchConsumer(kafka)) {
            stops.forEach((partition, stop) -> consumer.read(partition, starts.getOrDefault(partition, stop), stop));
            return read(consumer, Math.max(1, Math.min(PER_PARTITION, MAX_MESSAGES / stops.size())));
        }
    }

    /**
     * The columns of the good messages. A registered schema that contradicts the first is left out, so that the job
     * stops when it gets there, just as it would have had it been running all along.
     */
    public StructType schema(DecoderSettings settings) {
        List<Message> messages =
                records.stream().map(record -> new RecordView().of(record)).toList();
        if (settings.format() == MessageFormat.JSON || settings.format() == MessageFormat.DEBEZIUM_JSON) {
            return MessageDecoders.sampleSchema(settings, null, messages);
        }
        StructType first = messages.stream()
                .map(message -> MessageDecoders.sampleSchema(settings, null, List.of(message)))
                .filter(schema -> schema.size() > 0)
                .findFirst()
                .orElse(StructType.of());
        try {
            return first.size() == 0
                    ? first
                    : MessageDecoders.sampleSchema(settings.withEvolution(true), first, messages);
        } catch (AlluviumException e) {
            return first;
        }
    }

    /** Why the first bad message is bad, with its place. */
    public Optional<String> firstFault(DecoderSettings settings) {
        MessageDecoder decoder = MessageDecoders.create(settings, null);
        RecordView view = new RecordView();
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
            try {
                decoder.decode(view.of(record));
                decoder.clear();
            } catch (BadMessageException e) {
                return Optional.of(Letters.place(record) + ": " + e.getMessage());
            }
        }
        return Optional.empty();
    }

    private static Sample read(BatchConsumer consumer, int quota) {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = new ArrayList<>();
        Map<TopicPartition, Integer> taken = new HashMap<>();
        long bytes = 0;
        while (!consumer.isDone() && bytes < MAX_BYTES) {
            for (PolledBatch batch : consumer.pollOrFail()) {
                for (ConsumerRecord<ByteBuffer, ByteBuffer> record : batch.records()) {
                    if (record.value() != null && taken.merge(batch.partition(), 1, Integer::sum) <= quota) {
                        records.add(record);
                        bytes += record.serializedValueSize();
                    }
                }
                if (taken.getOrDefault(batch.partition(), 0) >= quota) {
                    consumer.drop(batch.partition());
                }
            }
        }
        // The order of a new table's columns should not depend on which fetch came back first.
        records.sort(Comparator.comparingInt(ConsumerRecord::partition));
        return new Sample(records);
    }
}
