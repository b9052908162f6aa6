package io.alluvium.internal.cli.query;

import static io.alluvium.internal.cli.query.Querying.addForeignFile;
import static io.alluvium.internal.cli.query.Querying.explain;
import static io.alluvium.internal.cli.query.Querying.partitioned;
import static io.alluvium.internal.cli.query.Querying.rows;
import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.testing.StockReader;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuerySkippingTest {
    private static final StructType ORDERS = StructType.of(
            nullable("id", LONG),
            nullable("region", STRING),
            nullable("buyer", StructType.of(nullable("name", STRING))));

    @TempDir
    Path folder;

    private static Table shared;

    @BeforeAll
    static void makeTheOrdersThatAreOnlyRead(@TempDir Path place) {
        shared = orders(place);
    }

    /** Two regions, each with two files of four rowgroups of 100 ids. Every rowgroup has buyers from a to z. */
    private static Table orders(Path folder) {
        Table table = partitioned(folder, ORDERS, "region", "rowgroup.max-rows=100", "bloom-columns=Buyer.Name");
        for (long first = 0; first < 1600; first += 400) {
            StructVector rows = new StructVector(ORDERS);
            for (long id = first; id < first + 400; id++) {
                String name = (id % 2 == 0 ? "a" : "z") + id;
                Values.append(rows, List.of(id, first < 800 ? "eu" : "us", List.of(name)));
            }
            Tables.append(table, rows);
        }
        return table;
    }

    @Test
    void explainCountsWhatEachLevelSkips() {
        assertThat(explain(shared, "FROM t WHERE region = 'eu' AND id >= 500 AND buyer.name = 'z601'"))
                .hasToString(
                        "{\"version\":4,\"files_total\":4,\"files_read\":1,\"rowgroups_total\":16,\"rowgroups_read\":1,"
                                + "\"skipped_by_partition\":8,\"skipped_by_file_statistics\":4,"
                                + "\"skipped_by_rowgroup_statistics\":2,\"skipped_by_bloom_filter\":1}");
    }

    @Test
    void whatExplainCallsSkippedIsNotRead() throws IOException {
        Table table = orders(folder);
        String sql =
                "SELECT id, buyer.name FROM t WHERE region = 'eu' AND (id = 410 OR buyer.name = 'z601') ORDER BY id";
        assertThat(explain(table, sql).get("rowgroups_read").asInt()).isEqualTo(2);

        for (DataFile file : table.snapshot().files()) {
            Path path = folder.resolve(file.storagePath());
            if (file.partition().values().containsValue("us")) {
                Files.delete(path);
            } else {
                StockReader.ruinRowgroups(
                        path,
                        rowgroup -> !List.of("400", "600")
                                .contains(rowgroup.getColumns()
                                        .get(0)
                                        .getStatistics()
                                        .minAsString()));
            }
        }

        assertThat(rows(table, sql)).containsExactly("410,a410", "601,z601");
        Cli.run("query", folder, "SELECT sum(id) FROM t WHERE region = 'eu'").failed(1, "The query failed");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            SELECT count(*) FROM t AS o WHERE 150 > o.ID;                                          150;  2
            SELECT count(*) FROM t WHERE id IN (1, 2, 3, 5, 8, 13, 1500);                          7;    2
            SELECT count(*) FROM t WHERE NOT (id BETWEEN 100 AND 1499);                            200;  2
            SELECT count(*) FROM t WHERE id = '7' OR region IS NULL;                               1;    1
            SELECT count(*) FROM t WHERE region LIKE 'u%';                                         800;  8
            SELECT count(*) FROM t a JOIN t b ON a.id + 1000 = b.id WHERE a.id = 5;                1;    16
            SELECT count(*) FROM t a, t b WHERE a.id = 5 AND b.id > 1597;                          2;    2
            SELECT count(*) FROM t a LEFT JOIN t b ON a.id = b.id AND a.id = 5;                    1600; 16
            SELECT max(id) FROM t WHERE id < 9 AND id * 200 < (SELECT max(id) FROM t);             7;    16
            WITH t AS (SELECT id + 1000 AS id FROM main.t) SELECT count(*) FROM t WHERE id > 2590; 9;    16
            WITH t AS (SELECT 5 AS id) SELECT count(*) FROM t WHERE id = 5;                        1;    0
            SELECT count(*) FROM t AS o(region, id) WHERE id = 'us';                               800;  8
            SELECT count(*) FROM (SELECT -id AS id FROM t) WHERE id < -1597;                       2;    16
            SELECT count(*) FROM t WHERE id::VARCHAR > '998';                                      1;    16
            SELECT count(*) FROM t WHERE id > 1598.5;                                              1;    16
            SELECT count(*) FROM t WHERE region COLLATE nocase = 'EU';                             800;  16
            SELECT count(*) FROM t WHERE buyer.name IN ('Z1' COLLATE nocase, 'A2');                2;    16
            SELECT count(*) FROM (FROM t ORDER BY id LIMIT 10) WHERE id > 1000;                    0;    16
            SELECT n FROM (SELECT id, row_number() OVER (ORDER BY id) n FROM t) WHERE id = 999;    1000; 16
            SELECT count(*) FROM query_table('t');                                                 1600; 16
            """)
    void onlyFiltersThatCannotChangeTheResultSkip(String sql, String result, int rowgroupsRead) {

        assertThat(rows(shared, sql)).containsExactly(result);
        assertThat(explain(shared, sql).get("rowgroups_read").asInt()).isEqualTo(rowgroupsRead);
    }

    @ParameterizedTest
    @CsvSource({"200, 200", "300, 600"})
    void aFileIsReadWholeRatherThanInHundredsOfParts(int sought, int rowgroupsRead) {
        Table table = Tables.create(folder, Tables.IDS, "rowgroup.max-rows=1");
        Tables.append(table, Tables.ids(0, 600));
        String sql = IntStream.range(0, sought)
                .mapToObj(id -> Integer.toString(2 * id))
                .collect(joining(", ", "SELECT count(*) FROM t WHERE id IN (", ")"));

        assertThat(rows(table, sql)).containsExactly(Integer.toString(sought));
        assertThat(explain(table, sql).get("rowgroups_read").asInt()).isEqualTo(rowgroupsRead);
    }

    @Test
    void aLookUpWithABloomFilterReadsUnderOneInTwentyRowgroups() throws Exception {
        StructType schema = StructType.of(nullable("id", STRING));
        Table table = Tables.create(folder, schema, "rowgroup.max-rows=3300", "bloom-columns=id");
        Random random = new Random(1);
        StructVector rows = new StructVector(schema);
        // So many values just fit a filter of 4 KB, which is when it errs the most.
        for (int row = 0; row < 64 * 3300; row++) {
            Values.append(rows, List.of(new UUID(random.nextLong(), random.nextLong()).toString()));
        }
        Path file = folder.resolve(Tables.append(table, rows).files().get(0).storagePath());

        double read = 0;
        double readByDuckDb = 0;
        for (int lookUp = 0; lookUp < 20; lookUp++) {
            String id = Sql.text(Values.get(rows.child(0), random.nextInt(rows.size())));
            JsonNode plan = explain(table, "FROM t WHERE id = " + id);
            assertThat(plan.get("rowgroups_total").asInt()).isEqualTo(64);
            read += plan.get("rowgroups_read").asInt();
            String probe =
                    "parquet_bloom_probe(" + Sql.text(file) + ", 'id', " + id + ") WHERE NOT bloom_filter_excludes";
            List<String> counts =
                    rows(table, "SELECT count(*) FROM t WHERE id = " + id + " UNION ALL SELECT count(*) FROM " + probe);
            assertThat(counts.get(0)).isEqualTo("1");
            readByDuckDb += Integer.parseInt(counts.get(1));
        }

        assertThat(read / 20 / 64).isLessThan(0.05);
        assertThat(readByDuckDb).isEqualTo(read);
    }

    @Test
    void specialDoublesAreFoundInOurFilesAndInOthers() throws Exception {
        Table table =
                oneColumn(DOUBLE, List.of(1.0, Double.NaN, 300.0), List.of(Double.POSITIVE_INFINITY), List.of(-0.0));
        addForeignFile(
                table,
                "SELECT unnest(['1', 'NaN', '300']::DOUBLE[]) AS c",
                ",\"minValues\":{\"c\":1},\"maxValues\":{\"c\":300}");
        addForeignFile(table, "SELECT '-0.0'::DOUBLE AS c FROM range(100)", "");

        assertThat(rows(table, "FROM t WHERE c > 250 ORDER BY c"))
                .containsExactly("300.0", "300.0", "Infinity", "NaN", "NaN");
        assertThat(rows(table, "FROM t WHERE c > 1000 ORDER BY c")).containsExactly("Infinity", "NaN", "NaN");
        assertThat(rows(table, "FROM t WHERE c = 0")).hasSize(101).containsOnly("-0.0");
        assertThat(rows(table, "SELECT max(c) FROM t")).containsExactly("NaN");
    }

    @Test
    void aMicrosecondPastTheLogsMillisecondsIsFound() throws Exception {
        Table table = oneColumn(TIMESTAMP, List.of(Instant.parse("2026-03-01T10:00:00.000900Z")));
        String cut = "{\"c\":\"2026-03-01T10:00:00.000Z\"}";
        addForeignFile(
                table,
                "SELECT '2026-03-01 10:00:00.0009'::TIMESTAMPTZ AS c",
                ",\"minValues\":" + cut + ",\"maxValues\":" + cut);

        assertThat(rows(table, "FROM t WHERE c > '2026-03-01 10:00:00.0005'")).hasSize(2);
        assertThat(rows(table, "FROM t WHERE c > '2026-03-01 19:00:00.0005+09'"))
                .hasSize(2);
        assertThat(rows(table, "FROM t WHERE c AT TIME ZONE 'Asia/Tokyo' > '2026-03-01 18:00:00'"))
                .hasSize(2);
        assertThat(explain(table, "FROM t WHERE c > now() + INTERVAL 100 YEAR")
                        .get("files_read")
                        .asInt())
                .isZero();
    }

    @Test
    void stringsAreFoundPastTheirShortenedBounds() {
        String emoji = "a".repeat(32) + "😀";
        String huge = "b".repeat(1 << 20);
        Table table = oneColumn(STRING, List.of(emoji), List.of("\uFFFD", "😀"), List.of(huge));

        assertThat(rows(table, "FROM t WHERE c = '" + emoji + "'")).containsExactly(emoji);
        assertThat(rows(table, "FROM t WHERE c > '\uFFFD'")).containsExactly("😀");
        assertThat(rows(table, "SELECT length(c) FROM t WHERE c = repeat('b', 1048576)"))
                .containsExactly("1048576");
        assertThat(rows(table, "SELECT length(max(c)), length(min(c)) FROM t WHERE c LIKE 'b%'"))
                .containsExactly("1048576,1048576");
    }

    private Table oneColumn(DataType type, List<?>... files) {
        StructType schema = StructType.of(nullable("c", type));
        Table table = Tables.create(folder, schema);
        for (List<?> values : files) {
            Tables.append(table, Rows.of(schema, values.stream().map(List::of).toArray(List<?>[]::new)));
        }
        return table;
    }
}
