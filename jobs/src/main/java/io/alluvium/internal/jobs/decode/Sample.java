package io.alluvium.internal.jobs.decode;

import com.google.common.collect.Iterables;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoder;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.schemas.MessageFormat;
import io.alluvium.internal.schemas.SampleSchema;
import io.alluvium.internal.schemas.changes.KeyEncoding;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.table.rows.Mentions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** The next messages of every partition of a topic, tombstones aside. */
public record Sample(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
    public static final Sample EMPTY = new Sample(List.of());

    private static final int PER_PARTITION = 1000;
    private static final int MAX_MESSAGES = 10_000;
    private static final long MAX_BYTES = 32 << 20;

    /** Reads no further than {@code ends}. */
    public static Sample take(KafkaConnection kafka, Map<TopicPartition, Long> starts, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> stops = new HashMap<>(ends);
        stops.entrySet().removeIf(end -> end.getValue() <= starts.getOrDefault(end.getKey(), Long.MAX_VALUE));
        if (stops.isEmpty()) {
            return EMPTY;
        }
        // A message that is kept holds on to the whole fetch that brought it.
        String fetchBytes = Long.toString(Math.min(1 << 20, MAX_BYTES / stops.size()));
        try (BatchConsumer consumer =
                new BatchConsumer(kafka.withDefaults(Map.of("max.partition.fetch.bytes", fetchBytes)))) {
            stops.forEach((partition, stop) -> consumer.read(partition, starts.getOrDefault(partition, stop), stop));
            return read(consumer, quota(stops.size()));
        }
    }

    /** Adds the topic's newest messages, which show what it holds even where all have been read. */
    public Sample withNewest(KafkaConnection kafka, Map<TopicPartition, Long> firsts, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> starts = new HashMap<>(firsts);
        starts.replaceAll(
                (partition, first) -> Math.max(first, ends.getOrDefault(partition, first) - quota(ends.size())));
        Map<String, ConsumerRecord<ByteBuffer, ByteBuffer>> both = new LinkedHashMap<>();
        Iterables.concat(records, take(kafka, starts, ends).records)
                .forEach(record -> both.putIfAbsent(Letters.place(record), record));
        return new Sample(List.copyOf(both.values()));
    }

    /** @param indexes into {@link #records} */
    public Sample without(Set<Integer> indexes) {
        return new Sample(IntStream.range(0, records.size())
                .filter(index -> !indexes.contains(index))
                .mapToObj(records::get)
                .toList());
    }

    /**
     * The columns of the good messages. A registered schema that contradicts the first is left out, so that the job
     * stops when it gets there, just as it would have had it been running all along.
     */
    public StructType schema(DecoderSettings settings) {
        List<Message> messages = messages();
        if (settings.format() != MessageFormat.AVRO && settings.format() != MessageFormat.DEBEZIUM_AVRO) {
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

    public Set<KeyEncoding> keyEncodings(DecoderSettings settings, StructType columns) {
        return decode(settings, columns, rows -> {}).keyEncodings();
    }

    /** These columns, the declared ones, and every field of a good message, even one that is always null. */
    StructType fields(DecoderSettings settings, StructType columns) {
        return SampleSchema.fields(settings, columns, messages());
    }

    /** Those of the columns, and of their structs' fields, in which a message has a value. */
    Mentions filled(DecoderSettings settings, StructType columns) {
        Mentions filled = new Mentions();
        decode(settings, columns, rows -> addFilled(rows, filled));
        return filled;
    }

    private static void addFilled(StructVector rows, Mentions filled) {
        for (int column = 0; column < rows.schema().size(); column++) {
            if (rows.child(column).nulls().cardinality() < rows.size()) {
                Mentions member = filled.member(rows.schema().field(column).name());
                if (rows.child(column) instanceof StructVector fields) {
                    addFilled(fields, member.asRecord());
                }
            }
        }
    }

    private MessageDecoder decode(DecoderSettings settings, StructType columns, Consumer<StructVector> eachMessage) {
        MessageDecoder decoder = MessageDecoders.create(settings, columns);
        for (Message message : messages()) {
            try {
                decoder.decode(message);
                eachMessage.accept(decoder.rows());
            } catch (BadMessageException | AlluviumException e) {
                // The job reports it when it gets there.
            }
            decoder.clear();
        }
        return decoder;
    }

    private List<Message> messages() {
        return records.stream().map(record -> new RecordView().of(record)).toList();
    }

    private static int quota(int partitions) {
        return Math.max(1, Math.min(PER_PARTITION, MAX_MESSAGES / partitions));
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
