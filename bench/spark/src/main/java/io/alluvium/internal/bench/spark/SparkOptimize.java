package io.alluvium.internal.bench.spark;

import java.io.IOException;
import org.apache.spark.sql.SparkSession;

/** Delta's own compaction, and the small files that call for it. */
public final class SparkOptimize {
    private SparkOptimize() {}

    /** Takes the table to optimize. Given a Parquet file and a number of rows too, it writes such files instead. */
    public static void main(String[] arguments) throws IOException {
        try (SparkSession spark = LocalSpark.start()) {
            if (arguments.length == 1) {
                spark.sql("OPTIMIZE delta.`" + arguments[0] + "`").collectAsList();
            } else {
                spark.read()
                        .parquet(arguments[1])
                        .write()
                        .format("delta")
                        .option("maxRecordsPerFile", arguments[2])
                        .save(arguments[0]);
            }
        }
    }
}
