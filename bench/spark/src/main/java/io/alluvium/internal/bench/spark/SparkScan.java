package io.alluvium.internal.bench.spark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Reads every column of a table of orders three times, of which the last, with warm code, is measured. */
public final class SparkScan {
    private SparkScan() {}

    /** Takes the table, a file for its rows, its checksum and the scan's CPU nanoseconds, and its format. */
    public static void main(String[] arguments) throws Exception {
        try (SparkSession spark = LocalSpark.start()) {
            // Without this catalog, Iceberg looks for a Hive metastore even to read a table by its path.
            String catalog = "spark.sql.catalog.default_iceberg";
            spark.conf().set(catalog, "org.apache.iceberg.spark.SparkCatalog");
            spark.conf().set(catalog + ".type", "hadoop");
            spark.conf().set(catalog + ".warehouse", arguments[0]);
            Dataset<Row> table = spark.read().format(arguments[2]).load(arguments[0]);
            Row totals = table.selectExpr("count(*)", "sum(version)").first();
            Duration cost = Duration.ZERO;
            for (int scan = 0; scan < 3; scan++) {
                Duration before = cpu();
                // Counting the plan's own rows reads all columns, where counting the Dataset would read none.
                table.queryExecution().toRdd().count();
                cost = cpu().minus(before);
            }
            Files.writeString(Path.of(arguments[1]), totals.mkString(" ") + " " + cost.toNanos());
        }
    }

    static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
