package io.alluvium.internal.bench.spark;

import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/** Structured Streaming into Delta in many small commits. */
public final class SparkTrickle {
    private SparkTrickle() {}

    /** Takes a folder of Parquet files, the table, and the files of a micro-batch, each for one Kafka partition. */
    public static void main(String[] arguments) throws Exception {
        try (SparkSession spark = LocalSpark.start()) {
            // A task for each file, as the Kafka source has one for each partition.
            spark.conf().set("spark.sql.files.minPartitionNum", arguments[2]);
            // These two only save time. The last log checkpoint of 1,000 commits is at 990, as it is by default.
            spark.conf().set("spark.databricks.delta.properties.defaults.checkpointInterval", "30");
            spark.conf().set("spark.sql.streaming.checkpoint.fileChecksum.enabled", "false");
            // The same files as from Delta's sink, which also replays the whole log before each commit.
            VoidFunction2<Dataset<Row>, Long> append =
                    (rows, batch) -> rows.write().format("delta").mode("append").save(arguments[1]);
            spark.readStream()
                    .schema(spark.read().parquet(arguments[0]).schema())
                    .option("maxFilesPerTrigger", arguments[2])
                    .parquet(arguments[0])
                    .writeStream()
                    .foreachBatch(append)
                    .option("checkpointLocation", arguments[1] + "-checkpoints")
                    .trigger(Trigger.AvailableNow())
                    .start()
                    .awaitTermination();
        }
    }
}
