package io.alluvium.internal.bench.flink;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.formats.avro.AvroRowDataDeserializationSchema;
import org.apache.flink.formats.avro.typeutils.AvroSchemaConverter;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kafka.common.TopicPartition;

/** The input of an upsert peer: a topic that may still be filling, decoded as Flink SQL's Avro format does. */
record KeyedTopic(DataStream<RowData> rows, RowType type, Path table) {
    /**
     * Takes a file of consumer settings, the topic, its Avro schema's file, the table, the commit interval, and the
     * topic's partitions and final number of messages.
     */
    static KeyedTopic open(String[] arguments) throws IOException {
        String topic = arguments[1];
        RowType type = (RowType) AvroSchemaConverter.convertToDataType(Files.readString(Path.of(arguments[2])))
                .getLogicalType();
        Path table = Path.of(arguments[3]);
        int partitions = Integer.parseInt(arguments[5]);
        long end = Long.parseLong(arguments[6]) / partitions;
        Map<TopicPartition, Long> ends = IntStream.range(0, partitions)
                .boxed()
                .collect(toMap(partition -> new TopicPartition(topic, partition), partition -> end));
        var format = new AvroRowDataDeserializationSchema(type, InternalTypeInfo.of(type));
        var source = LocalFlink.source(Path.of(arguments[0]), topic, format)
                .setGroupId(topic)
                .setBounded(OffsetsInitializer.offsets(ends));
        return new KeyedTopic(LocalFlink.read(LocalFlink.start(table, arguments[4]), source), type, table);
    }
}
