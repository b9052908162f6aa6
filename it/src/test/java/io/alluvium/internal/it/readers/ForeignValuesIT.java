package io.alluvium.internal.it.readers;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Scans;
import io.alluvium.internal.it.harness.Spark;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A value that Spark has stored, or a rule that it has set, means to us what it means to Spark. */
class ForeignValuesIT {
    @TempDir
    Path folder;

    private Path table;
    private String t;

    @BeforeEach
    void nameTheTable() {
        table = folder.resolve("table");
        t = Spark.table(table);
    }

    @ParameterizedTest
    @CsvSource({"INT96, America/Los_Angeles", "TIMESTAMP_MICROS, Asia/Kolkata"})
    void theLegacyCalendarsDatesSurviveQueriesAndARebuild(String layout, String zone) throws IOException {
        List<String> days = List.of("0001-01-01", "1500-06-15", "1582-10-04", "1582-10-15", "1883-11-10", "2024-02-29");
        Spark.sqlWith(
                Map.of(
                        "spark.sql.parquet.datetimeRebaseModeInWrite",
                        "LEGACY",
                        "spark.sql.parquet.int96RebaseModeInWrite",
                        "LEGACY",
                        "spark.sql.parquet.outputTimestampType",
                        layout,
                        "spark.sql.session.timeZone",
                        zone),
                "CREATE TABLE " + t + " USING delta AS SELECT id, date(id) day, array(timestamp(id || ' 13:00:00Z')) at"
                        + " FROM explode(array('" + String.join("', '", days) + "')) AS v(id)");
        List<List<Object>> rows = days.stream()
                .map(day -> List.of(day, LocalDate.parse(day), List.of(Instant.parse(day + "T13:00:00Z"))))
                .toList();
        assertThat(Scans.ours(table, "day = DATE '1500-06-15'", true)).containsExactly("1500-06-15");
        assertThat(Cli.run("query", table, "SELECT day FROM t ORDER BY id", "--json")
                        .column("day"))
                .isEqualTo(days);

        Cli.run("rebuild", table).succeeded();

        // In this mode Spark refuses old dates unless their file says which calendar it uses.
        Map<String, String> strict = Map.of("spark.sql.parquet.datetimeRebaseModeInRead", "EXCEPTION");
        assertThat(Spark.sqlWith(strict, "SELECT * FROM " + t)).containsExactlyInAnyOrderElementsOf(rows);
    }

    @Test
    void statisticsThatSparkComputedForOurFileTakeNoLaterRowWithThem() throws IOException {
        Spark.sql("CREATE TABLE " + t + " (id long, ts timestamp) USING delta");
        load("{'id': 1, 'ts': '2024-01-01T10:00:00.000100Z'} {'id': 2, 'ts': '2024-01-01T10:00:00.000900Z'}")
                .succeeded();
        Spark.sql("RECOMPUTE " + table);

        Cli.run("delete", table, "--where", "ts <= '2024-01-01 10:00:00.000500'")
                .succeeded();

        assertThat(Spark.column("SELECT id FROM " + t)).containsExactly(2L);
    }

    @Test
    void everyWideningIsReadInFilesPartitionsAndStatistics() throws IOException {
        Spark.sql("CREATE TABLE " + t + " (id long, w struct<b: byte, s: short, i: int, l: long, d: date, f: float,"
                + " n: int, m: decimal(3,1)>, p date) USING delta PARTITIONED BY (p) TBLPROPERTIES"
                + " (delta.enableTypeWidening = true, delta.feature.timestampNtz = 'supported')");
        Spark.sql("INSERT INTO " + t
                + " VALUES (1, struct(-1, 2, 3, 4, DATE '2024-01-02', 0.5, 6, 0.7), DATE '2024-01-03')");
        Spark.sql("ALTER TABLE " + t + " ALTER COLUMN w.b TYPE decimal(10,0), w.s TYPE long, w.i TYPE decimal(12,2),"
                + " w.l TYPE decimal(21,1), w.d TYPE timestamp_ntz, w.f TYPE double, w.n TYPE double,"
                + " w.m TYPE decimal(20,2), p TYPE timestamp_ntz");
        List<Object> row = List.of(
                1L,
                List.of(
                        new BigDecimal("-1"),
                        2L,
                        new BigDecimal("3.00"),
                        new BigDecimal("4.0"),
                        LocalDateTime.parse("2024-01-02T00:00"),
                        0.5,
                        6.0,
                        new BigDecimal("0.70")),
                LocalDateTime.parse("2024-01-03T00:00"));

        assertThat(Scans.ours(
                        table, "w.i = 3 AND w.l < 4.1 AND w.d < '2024-01-02 00:00:01' AND p > '2024-01-02'", true))
                .containsExactly(1L);
        assertThat(Cli.run("query", table, "SELECT w.i AS i FROM t", "--json").column("i"))
                .hasSize(1)
                .allMatch(i -> new BigDecimal(i).intValueExact() == 3);
        Cli.run("rebuild", table).succeeded();
        assertThat(Spark.sql("SELECT * FROM " + t)).containsExactly(row);
    }

    @Test
    void aRowThatWouldBreakSparksRulesIsABadRecord() throws IOException {
        Spark.sql(
                "CREATE TABLE " + t + " (code varchar(3), s struct<tags: array<char(2)>>, p string NOT NULL, q string)"
                        + " USING delta PARTITIONED BY (p, q) TBLPROPERTIES ('delta.constraints.known' = \"q <> 'x'\")");

        load("{'code': 'toolong', 'p': 'a', 'q': 'a'}").failed(1, "code is too long", "varchar(3)");
        load("{'p': '', 'q': 'a'}").failed(1, "p is null or empty", "NOT NULL");
        load("{'p': 'a', 'q': ''}").failed(1, "constraint known");
        load("{'code': 'é😀é', 's': {'tags': ['ab'], 'added': 'any length'}, 'p': 'a', 'q': 'a'}")
                .succeeded();
        load("{'s': {'tags': ['ab', 'abc']}, 'p': 'a', 'q': 'a'}").failed(1, "s.tags.element is too long", "char(2)");

        assertThat(Spark.sql("SELECT code, s.added FROM " + t)).containsExactly(List.of("é😀é", "any length"));
    }

    @Test
    void aVoidColumnIsNullUntilAValueGivesItAType() throws IOException {
        Spark.sql("CREATE TABLE " + t + " USING delta AS SELECT null v, 1L id, named_struct('a', 1L, 'n', null) s");
        load("{'id': 2, 'v': null, 'extra': true}").succeeded();
        Cli.run("rebuild", table).succeeded();
        assertThat(Spark.sql("SELECT * FROM " + t))
                .containsExactlyInAnyOrder(asList(null, 1L, asList(1L, null), null), asList(null, 2L, null, true));
        assertThat(Cli.run("query", table, "SELECT id FROM t WHERE v IS NULL AND s.n IS NULL", "--json")
                        .column("id"))
                .hasSize(2);

        load("{'id': 3, 'v': 'typed'}").succeeded();

        assertThat(Spark.column("SELECT * FROM " + t)).containsExactlyInAnyOrder(null, null, "typed");
    }

    @Test
    void partitionValuesOfBytesAndOfTimesWithoutAZoneAreSparks() {
        Spark.sqlWith(
                Map.of(
                        "spark.databricks.delta.write.utcTimestampPartitionValues", "false",
                        "spark.sql.session.timeZone", "Asia/Tokyo"),
                "CREATE TABLE " + t + " USING delta PARTITIONED BY (b, ts, wall) AS SELECT 1 id, X'01C3A95C' b,"
                        + " TIMESTAMP '2024-01-01 00:30:00Z' ts, TIMESTAMP_NTZ '2024-01-01 00:30:00.5' wall");
        Path copy = folder.resolve("copy");

        Child.startWith(List.of(), Map.of("TZ", "Asia/Tokyo"), "load", copy, "--from-table", table)
                .finish()
                .succeeded();

        assertThat(Spark.sql("SELECT hex(b), ts, wall FROM " + Spark.table(copy)))
                .containsExactly(List.of(
                        "01C3A95C",
                        Instant.parse("2024-01-01T00:30:00Z"),
                        LocalDateTime.parse("2024-01-01T00:30:00.5")));
    }

    @Test
    void sparkReadsAndChangesRowsUnderNamesThatItWouldNotCreate() throws IOException {
        load("{'id': 1, 'unit price': 2, 'a,b': {'x=(y);{}': 3}}").succeeded();

        Spark.sql("INSERT INTO " + t + " VALUES (2, 4, struct(5))");
        Spark.sql("UPDATE " + t + " SET `unit price` = 6 WHERE id = 1");

        assertThat(Scans.ourRows(table))
                .containsExactlyInAnyOrder(List.of(1L, 6L, List.of(3L)), List.of(2L, 4L, List.of(5L)));
    }

    private Outcome load(String records) throws IOException {
        return Cli.run("load", table, Files.writeString(folder.resolve("rows.json"), records.replace('\'', '"')));
    }
}
