package io.alluvium.internal.bench.spark;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamReader;

/** Spark as someone who knows it would set it up for one small machine: no UI, and no more partitions than threads. */
final class LocalSpark {
    private LocalSpark() {}

    static SparkSession start() {
        return SparkSession.builder()
                .master("local[2]")
                .config("spark.ui.enabled", "false")
                .config("spark.log.level", "WARN")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
                .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
                .config("spark.sql.parquet.compression.codec", "zstd")
                .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
                .config("spark.sql.shuffle.partitions", "2")
                .config("spark.databricks.delta.snapshotPartitions", "2")
                .getOrCreate();
    }

    static DataStreamReader topic(SparkSession spark, Path consumerSettings, String topic) throws IOException {
        Properties settings = new Properties();
        try (Reader text = Files.newBufferedReader(consumerSettings)) {
            settings.load(text);
        }
        DataStreamReader reader =
                spark.readStream().format("kafka").option("subscribe", topic).option("startingOffsets", "earliest");
        settings.forEach((key, value) -> reader.option("kafka." + key, value.toString()));
        return reader;
    }
}
