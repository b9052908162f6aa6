package io.alluvium.internal.bench.flink;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.formats.avro.AvroDeserializationSchema;
import org.apache.flink.formats.parquet.ParquetWriterFactory;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Flink's FileSink, writing Avro records as a folder of Parquet files with no table format around them. */
public final class FileSinkIngest {
    private FileSinkIngest() {}

    /** Takes a file of consumer settings, the topic, its Avro schema's file, and the folder. */
    public static void main(String[] arguments) throws Exception {
        Schema schema = new Schema.Parser().parse(Files.readString(Path.of(arguments[2])));
        Path folder = Path.of(arguments[3]);
        // What AvroParquetWriters.forGenericRecord builds, but for the codec, which it has no way to set.
        ParquetWriterFactory<GenericRecord> writers =
                new ParquetWriterFactory<>(file -> AvroParquetWriter.<GenericRecord>builder(file)
                        .withSchema(schema)
                        .withDataModel(GenericData.get())
                        .withCompressionCodec(CompressionCodecName.ZSTD)
                        .build());
        StreamExecutionEnvironment flink = LocalFlink.start(folder, "10s");
        LocalFlink.read(
                        flink,
                        LocalFlink.source(
                                Path.of(arguments[0]), arguments[1], AvroDeserializationSchema.forGeneric(schema)))
                .sinkTo(FileSink.forBulkFormat(new org.apache.flink.core.fs.Path(folder.toUri()), writers)
                        .withBucketAssigner(new BasePathBucketAssigner<>())
                        .withOutputFileConfig(OutputFileConfig.builder()
                                .withPartSuffix(".parquet")
                                .build())
                        .build());
        flink.execute("FileSink");
    }
}
