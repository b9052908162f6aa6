package io.alluvium.internal.bench.flink;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A cluster in this JVM with Alluvium's parallelism, and the stock Kafka source. */
final class LocalFlink {
    private LocalFlink() {}

    static StreamExecutionEnvironment start(Path table, String commitInterval) {
        Configuration options = new Configuration();
        options.setString("parallelism.default", "2");
        options.setString("execution.checkpointing.interval", commitInterval);
        options.setString(
                "execution.checkpointing.dir",
                Path.of(table + "-checkpoints").toUri().toString());
        options.setString("pipeline.object-reuse", "true");
        options.setString("restart-strategy.type", "none");
        for (String role : List.of("jobmanager", "taskmanager")) {
            options.setString(role + ".bind-host", "127.0.0.1");
        }
        for (String key : List.of("rest.address", "rest.bind-address", "jobmanager.rpc.address", "taskmanager.host")) {
            options.setString(key, "127.0.0.1");
        }
        return StreamExecutionEnvironment.createLocalEnvironment(options);
    }

    /** Reads the messages that a topic holds now, unless it is given another bound. */
    static <T> KafkaSourceBuilder<T> source(Path consumerSettings, String topic, DeserializationSchema<T> format)
            throws IOException {
        Properties settings = new Properties();
        try (Reader text = Files.newBufferedReader(consumerSettings)) {
            settings.load(text);
        }
        return KafkaSource.<T>builder()
                .setProperties(settings)
                .setTopics(topic)
                .setStartingOffsets(OffsetsInitializer.earliest())
                .setBounded(OffsetsInitializer.latest())
                .setValueOnlyDeserializer(format);
    }

    static <T> DataStream<T> read(StreamExecutionEnvironment flink, KafkaSourceBuilder<T> source) {
        return flink.fromSource(source.build(), WatermarkStrategy.noWatermarks(), "kafka");
    }
}
