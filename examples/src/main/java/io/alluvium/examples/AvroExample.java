package io.alluvium.examples;

import io.alluvium.flink.AlluviumSink;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.flink.formats.avro.typeutils.GenericRecordAvroTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Keeps the latest of 1,000 readings for each of 10 sensors, in whatever order they arrive. */
public final class AvroExample {
    private static final Schema READING = SchemaBuilder.record("Reading")
            .fields()
            .requiredString("sensor")
            .requiredLong("tick")
            .requiredDouble("celsius")
            .endRecord();

    private AvroExample() {}

    public static void main(String[] arguments) throws Exception {
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
        flink.enableCheckpointing(10_000);
        DataStream<GenericRecord> readings =
                flink.fromSequence(0, 999).map(AvroExample::reading, new GenericRecordAvroTypeInfo(READING));

        AlluviumSink.forGenericRecords(arguments[0], READING)
                .primaryKey("sensor")
                .sequenceBy("tick")
                .setting("compression-delay", "10min")
                .attachTo(readings);

        flink.execute("Latest readings");
    }

    private static GenericRecord reading(long tick) {
        return new GenericRecordBuilder(READING)
                .set("sensor", "sensor-" + tick % 10)
                .set("tick", tick)
                .set("celsius", 20 + Math.sin(tick / 100.0))
                .build();
    }
}
