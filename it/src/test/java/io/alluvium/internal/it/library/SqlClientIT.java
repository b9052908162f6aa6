package io.alluvium.internal.it.library;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.it.harness.FlinkCluster;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.S3;
import io.alluvium.internal.it.harness.SqlClient;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Flink's own SQL client and Kafka connector on a stock cluster, with the job jar beside them. */
class SqlClientIT {
    private static final String SCRIPT = """
            SET 'execution.checkpointing.interval' = '1s';
            SET 'parallelism.default' = '2';
            CREATE TABLE topic (id BIGINT, city STRING) WITH (
              'connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s',
              'properties.enable.metrics.push' = 'false', 'scan.startup.mode' = 'earliest-offset', 'format' = 'json');
            CREATE TABLE lake (id BIGINT, city STRING) PARTITIONED BY (city) WITH (
              'connector' = 'alluvium', 'path' = '%s', %s);
            INSERT INTO lake SELECT * FROM topic;
            """;

    private final FlinkCluster cluster = FlinkCluster.shared();

    @Test
    void theSqlClientFillsATableOnS3FromTheStockKafkaConnectorAndTheJobReportsItsMetrics() throws IOException {
        String topic = Kafka.topic(3);
        String uri = S3.bucket() + "/lake";
        String storage = SqlClient.storage(S3.options());
        Kafka.send(topic, 0, 100, SqlClientIT::message);

        String job = SqlClient.submit(
                        cluster, FlinkCluster.jobJar(), SCRIPT.formatted(topic, Kafka.brokers(), uri, storage))
                .id();
        try {
            awaitMetric(job, "Commit", "rowsCommitted", 100);
            Kafka.send(topic, 100, 200, SqlClientIT::message);
            awaitMetric(job, "Commit", "rowsCommitted", 200);
            awaitMetric(job, "Write", "numRecordsSend", 200);
        } finally {
            cluster.flink("cancel", job);
        }

        Path table = S3.download(uri);
        assertThat(Tables.sorted(table, "id"))
                .isEqualTo(LongStream.range(0, 200).toArray());
        assertThat(Tables.column(table, "city")).containsOnly("Köln", "Oslo");
    }

    private static byte[] message(long id) {
        return "{\"id\": %d, \"city\": \"%s\"}"
                .formatted(id, id % 2 == 0 ? "Köln" : "Oslo")
                .getBytes(UTF_8);
    }

    private void awaitMetric(String job, String operator, String metric, long total) {
        cluster.until(metric + " is " + total, () -> {
            JsonNode details = cluster.get("/jobs/" + job);
            assertThat(details.path("state").asText())
                    .as(() -> cluster.get("/jobs/" + job + "/exceptions").toString())
                    .isNotIn("RESTARTING", "FAILED");
            return details.path("vertices")
                    .valueStream()
                    .filter(vertex -> vertex.path("name").asText().contains(operator))
                    .map(vertex ->
                            "/jobs/" + job + "/vertices/" + vertex.path("id").asText() + "/subtasks/metrics")
                    .anyMatch(metrics -> sum(metrics, metric) == total);
        });
    }

    private long sum(String metrics, String name) {
        return cluster.get(metrics).findValuesAsText("id").stream()
                .filter(id -> id.endsWith("." + name))
                .mapToLong(id -> cluster.get(metrics + "?get=" + URLEncoder.encode(id, UTF_8))
                        .findPath("sum")
                        .asLong())
                .sum();
    }
}
