package io.alluvium.internal.bench.spark;

import static org.apache.spark.sql.avro.functions.from_avro;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.from_json;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.avro.SchemaConverters;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.DataType;

/** Structured Streaming into Delta. It takes the whole topic as one micro-batch, which is its cheapest way. */
public final class SparkIngest {
    private SparkIngest() {}

    /** Takes a file of consumer settings, the topic, its Avro schema's file, the table, and avro or json. */
    public static void main(String[] arguments) throws Exception {
        String schema = Files.readString(Path.of(arguments[2]));
        String table = arguments[3];
        try (SparkSession spark = LocalSpark.start()) {
            Column row = arguments[4].equals("json") ? parseJson(schema) : from_avro(col("value"), schema);
            LocalSpark.topic(spark, Path.of(arguments[0]), arguments[1])
                    .load()
                    .select(row.as("row"))
                    .select("row.*")
                    .writeStream()
                    .format("delta")
                    .option("checkpointLocation", table + "-checkpoints")
                    .trigger(Trigger.AvailableNow())
                    .start(table)
                    .awaitTermination();
        }
    }

    private static Column parseJson(String schema) {
        DataType type =
                SchemaConverters.toSqlType(new Schema.Parser().parse(schema)).dataType();
        return from_json(col("value").cast("string"), type);
    }
}
