package io.alluvium.internal.bench.ingest;

import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Two Kafka consumers that read a topic to its end and discard it. */
public final class BareConsumer {
    private static final int THREADS = 2;

    private BareConsumer() {}

    /** Takes a file of consumer settings and the topic. */
    public static void main(String[] arguments) throws IOException {
        Properties settings = new Properties();
        try (Reader text = Files.newBufferedReader(Path.of(arguments[0]))) {
            settings.load(text);
        }
        IntStream.range(0, THREADS).parallel().forEach(thread -> drain(settings, arguments[1], thread));
    }

    private static void drain(Properties settings, String topic, int thread) {
        try (Consumer<ByteBuffer, ByteBuffer> consumer =
                new KafkaConsumer<>(settings, new ByteBufferDeserializer(), new ByteBufferDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .filter(partition -> partition.partition() % THREADS == thread)
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(100));
            }
        }
    }
}
