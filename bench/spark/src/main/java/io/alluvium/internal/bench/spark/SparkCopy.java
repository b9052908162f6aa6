package io.alluvium.internal.bench.spark;

import java.io.IOException;
import org.apache.spark.sql.SparkSession;

/** The smallest Delta table that Spark writes with zstd and its defaults: one file, with the rows in their order. */
public final class SparkCopy {
    private SparkCopy() {}

    /** Takes pairs of a Parquet file and the table to make of it. */
    public static void main(String[] arguments) throws IOException {
        try (SparkSession spark = LocalSpark.start()) {
            spark.conf().set("spark.sql.files.maxPartitionBytes", "16g");
            spark.conf().set("spark.sql.files.minPartitionNum", "1");
            for (int index = 0; index < arguments.length; index += 2) {
                spark.read().parquet(arguments[index]).write().format("delta").save(arguments[index + 1]);
            }
        }
    }
}
