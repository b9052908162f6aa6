package io.alluvium.internal.bench.spark;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Runs queries one after another in one session, and measures each. */
public final class SparkQueries {
    private SparkQueries() {}

    /** Takes a file with a query a line, and one for each query's CPU and elapsed nanoseconds and its answer. */
    public static void main(String[] arguments) throws IOException {
        List<String> results = new ArrayList<>();
        try (SparkSession spark = LocalSpark.start()) {
            for (String sql : Files.readAllLines(Path.of(arguments[0]))) {
                Duration before = SparkScan.cpu();
                long start = System.nanoTime();
                String answer = spark.sql(sql).collectAsList().stream()
                        .map(row -> row.mkString(","))
                        .collect(joining(";"));
                results.add(
                        SparkScan.cpu().minus(before).toNanos() + "\t" + (System.nanoTime() - start) + "\t" + answer);
            }
        }
        Files.write(Path.of(arguments[1]), results);
    }
}
