package io.alluvium.internal.it.readers;

import static java.util.Arrays.asList;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.it.harness.AvroMessages;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Scans;
import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Values whose bounds are easy to get wrong. A query must find the same rows whether it skips files or not. */
class StatisticsIT {
    private static final Schema SCHEMA = new Schema.Parser().parse("""
            {"type": "record", "name": "Row", "fields": [
              {"name": "id", "type": "int"}, {"name": "file", "type": "int"},
              {"name": "d", "type": ["null", "double"]}, {"name": "s", "type": ["null", "string"]},
              {"name": "ts", "type": ["null", {"type": "long", "logicalType": "timestamp-micros"}]}]}""");
    private static final String LETTERS = "a".repeat(32);
    private static final long TEN_O_CLOCK =
            Instant.parse("2024-01-01T10:00:00Z").getEpochSecond() * 1_000_000;
    private static final List<List<Object>> ROWS = List.of(
            asList(0, 0, 1.0, "\uFFFD", null),
            asList(1, 0, Double.NaN, "😀", null),
            asList(2, 0, 300.0, null, null),
            asList(3, 1, Double.POSITIVE_INFINITY, LETTERS + "😀", TEN_O_CLOCK + 900),
            asList(4, 2, -0.0, "b".repeat(1 << 20), TEN_O_CLOCK),
            asList(5, 3, null, LETTERS + LETTERS + "😀", null));
    private static final List<Map.Entry<String, List<Object>>> QUERIES = List.of(
            entry("d > 250", List.of(1, 2, 3)),
            entry("d > 1000", List.of(1, 3)),
            entry("d = 0", List.of(4)),
            entry("ts > TIMESTAMP '2024-01-01 10:00:00.000500'", List.of(3)),
            entry("s = '" + LETTERS + "😀'", List.of(3)),
            entry("s = '" + LETTERS + LETTERS + "😀'", List.of(5)),
            entry("s > '\uFFFD'", List.of(1)),
            entry("s BETWEEN '" + "b".repeat(100) + "' AND '\uFFFD'", List.of(0, 4)));

    private static Path table;

    @BeforeAll
    static void ingest(@TempDir Path folder) throws IOException {
        table = folder.resolve("table");
        String topic = Kafka.topic(1);
        Kafka.send(
                topic,
                0,
                ROWS.size(),
                id -> AvroMessages.bare(
                        AvroMessages.record(SCHEMA, ROWS.get((int) id).toArray())));
        Cli.run(
                        List.of("ingest", "--brokers", Kafka.brokers(), "--topic", topic, "--table", table),
                        List.of("--schema", Files.writeString(folder.resolve("row.avsc"), SCHEMA.toString())),
                        List.of("--partition-by", "file", "--set", "rowgroup.bulk-min-rows=1"),
                        List.of("--until-latest", "--commit-interval", "1h"))
                .succeeded();
    }

    @Test
    void theLogsStatisticsAreSmallAndStrictJson() throws IOException {
        List<DataFile> files = Table.open(TableLocation.of(table)).snapshot().files();
        assertThat(files).hasSize(4);
        for (DataFile file : files) {
            assertThat(file.statistics()).hasSizeLessThan(1000);
            assertThat(new ObjectMapper()
                            .readTree(file.statistics())
                            .get("numRecords")
                            .asLong())
                    .isEqualTo(file.rows());
        }
    }

    @Test
    void sparkFindsEveryRowOfOurFiles() {
        List<List<Object>> inFull = Scans.bySparkInFull(
                table, QUERIES.stream().map(Map.Entry::getKey).toList());
        for (int index = 0; index < QUERIES.size(); index++) {
            String predicate = QUERIES.get(index).getKey();
            assertThat(Spark.column("SELECT id FROM " + Spark.table(table) + " WHERE " + predicate))
                    .as(predicate)
                    .containsExactlyInAnyOrderElementsOf(QUERIES.get(index).getValue())
                    .containsExactlyInAnyOrderElementsOf(inFull.get(index));
        }
    }

    @Test
    void weFindEveryRowOfOurFilesAndOfSparks(@TempDir Path copy) throws IOException {
        Spark.sql("CREATE TABLE " + Spark.table(copy) + " USING delta PARTITIONED BY (file) AS SELECT * FROM "
                + Spark.table(table));
        for (Path scanned : List.of(table, copy)) {
            for (Map.Entry<String, List<Object>> query : QUERIES) {
                assertThat(Scans.ours(scanned, query.getKey(), true))
                        .as(query.getKey())
                        .containsExactlyInAnyOrderElementsOf(query.getValue())
                        .isEqualTo(Scans.ours(scanned, query.getKey(), false));
            }
        }
    }
}
