package io.alluvium.internal.it.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Scans;
import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark renames, drops and adds columns of mapped tables, its own and ours, and each engine reads the other's rows. */
class ColumnMappingIT {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    void everyCommandGoesByThePresentNamesOfSparksTable(String mode) throws IOException {
        spark("CREATE TABLE %t USING delta PARTITIONED BY (p) TBLPROPERTIES (delta.columnMapping.mode = '" + mode
                + "') AS SELECT id, 'p' || id % 2 AS p, 'old' AS note,"
                + " array(named_struct('city', 'c' || id, 'zip', id)) AS stops FROM range(0, 4, 1, 1)");
        ours(
                "config",
                "rowgroup.max-rows=2",
                "rowgroup.bulk-min-rows=1",
                "bloom-columns=id",
                "delta.enableChangeDataFeed=true");
        load("{'id':4,'p':'p0','note':'old','stops':[{'city':'c4','zip':4}]}");
        spark("ALTER TABLE %t RENAME COLUMN id TO n");
        spark("ALTER TABLE %t RENAME COLUMN p TO part");
        spark("ALTER TABLE %t RENAME COLUMN stops.element.city TO town");
        spark("ALTER TABLE %t DROP COLUMNS (note, stops.element.zip)");
        assertThat(ours("segments", "--partition=part=p1", "--json").column("column"))
                .containsOnly("n", "part", "stops.list.element.town");

        load("{'n':6,'part':'p0','note':'new','stops':[{'town':'c6','zip':6}]}");
        assertThat(ours("delete", "--where", "n = 1 AND part = 'p1' AND note IS NULL")
                        .out())
                .contains("Deleted 1 row");

        List<List<Object>> rows =
                List.of(row(0), row(2), row(3), row(4), List.of(6L, "p0", List.of(List.of("c6", 6L)), "new"));
        assertThat(Scans.ourRows(table())).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(ours(
                                "query",
                                "SELECT concat_ws(' ', n, part, stops[1].town, stops[1].zip, note) AS row FROM t WHERE n > 2 ORDER BY n",
                                "--json")
                        .column("row"))
                .containsExactly("3 p1 c3", "4 p0 c4", "6 p0 c6 6 new");
        assertThat(ours("query", "SELECT note || stops[1].city AS row FROM t WHERE id = 4", "--version=2", "--json")
                        .column("row"))
                .containsExactly("oldc4");
        assertThat(ours("changes", "--from=2", "--json").column("n")).containsExactly("4", "6", "1");
        assertThat(ours("rowgroups", "--partition=part=p1", "--json").column("partition"))
                .containsOnly("part=p1");
        assertThat(ours("config").out()).containsPattern("bloom-columns +n\\b");
        Path page = folder.resolve("report.html");
        ours("report", "--out", page);
        assertThat(Files.readString(page)
                        + ours("advise").out()
                        + ours("dictionaries").out()
                        + ours("rebuild", "--dry-run").out())
                .contains("part=p0")
                .doesNotContainPattern("col-\\p{XDigit}{8}");

        ours("reorganize", "--compress-all");
        ours("optimize", "--zorder=n,note");
        ours("verify", "--deep");
        ours("vacuum", "--retain=0s", "--force");

        assertThat(spark("SELECT * FROM %t")).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(spark("SELECT n FROM %t WHERE note = 'new' AND part = 'p0'")).containsExactly(List.of(6L));
        try (Stream<Path> files = Files.walk(table())) {
            assertThat(files.filter(file -> file.getFileName().toString().startsWith("part-")))
                    .isEmpty();
        }
    }

    @Test
    void sparkChangesAKeyedTableOfOursThatHasBegunToMapAndReadsItsFeed() throws IOException {
        load(
                "{'id':1,'note':'a','tags':['x']}\n{'id':2,'note':'b'}",
                "--primary-key=id",
                "--set=delta.enableChangeDataFeed=true");
        load("{'id':2,'note':'c','tags':[],'more':{'xs':[1]}}", "--set=delta.columnMapping.mode=name");
        spark("ALTER TABLE %t RENAME COLUMN id TO key");
        spark("ALTER TABLE %t ADD COLUMN (id ARRAY<STRING>)");
        spark("UPDATE %t SET id = array('y') WHERE key = 2");

        load("{'key':1,'note':'d','tags':['z'],'more':{'xs':[2]},'id':['w']}");

        assertThat(spark("SELECT * FROM %t"))
                .containsExactlyInAnyOrder(
                        List.of(1L, "d", List.of("z"), List.of(List.of(2L)), List.of("w")),
                        List.of(2L, "c", List.of(), List.of(List.of(1L)), List.of("y")))
                .containsExactlyInAnyOrderElementsOf(Scans.ourRows(table()));
        assertThat(spark("SELECT key, note, _change_type FROM table_changes('%t', 5)"))
                .containsExactlyInAnyOrder(List.of(1L, "a", "update_preimage"), List.of(1L, "d", "update_postimage"));

        Path copy = folder.resolve("copy");
        Cli.run("load", copy, "--from-table", table(), "--set=delta.columnMapping.mode=none")
                .succeeded();
        assertThat(Scans.ourRows(copy)).containsExactlyInAnyOrderElementsOf(Scans.ourRows(table()));
        assertThat(Files.readString(copy.resolve("_delta_log/00000000000000000000.json")))
                .doesNotContain("physicalName");

        ours("restore", "--version=0");
        assertThat(spark("SELECT * FROM %t"))
                .containsExactlyInAnyOrder(List.of(1L, "a", List.of("x")), asList(2L, "b", null));
    }

    @Test
    void sparkWritesAndAltersATableWhoseNamesItAllowsOnlyWithMapping() throws IOException {
        load("{'order id':1,'a,b;c':'x','f(x)={y}':{'k v':2}}", "--partition-by=`a,b;c`");

        spark("INSERT INTO %t VALUES (2, 'y', struct(3))");
        spark("ALTER TABLE %t ADD COLUMN (more INT)");

        assertThat(spark("SELECT * FROM %t WHERE `order id` > 0"))
                .containsExactlyInAnyOrder(asList(1L, "x", List.of(2L), null), asList(2L, "y", List.of(3L), null))
                .containsExactlyInAnyOrderElementsOf(Scans.ourRows(table()));
    }

    @Test
    void sparkAltersAnOlderTableWithSuchNamesOnceItIsAskedToMap() throws IOException {
        load("{'order id':1}", "--set=delta.columnMapping.mode=none");

        ours("config", "delta.columnMapping.mode=name");
        spark("ALTER TABLE %t RENAME COLUMN `order id` TO id");

        assertThat(spark("SELECT id FROM %t WHERE id = 1")).containsExactly(List.of(1L));
    }

    @Test
    void aRunningJobKeepsFillingRenamedColumnsAndBringsNoneBack() {
        String topic = Kafka.topic(2);
        send(topic, 0, "'a':'x','b':'y'");
        try (Running job = Cli.start(
                "ingest",
                "--brokers",
                Kafka.brokers(),
                "--topic",
                topic,
                "--table",
                table(),
                "--format=json",
                "--primary-key=id",
                "--parallelism=2",
                "--commit-interval=200ms",
                "--set=delta.columnMapping.mode=id")) {
            awaitRows(job, 2);
            spark("ALTER TABLE %t RENAME COLUMN id TO key");
            send(topic, 2, "'a':'x','b':'y'");
            spark("ALTER TABLE %t RENAME COLUMN a TO c");
            send(topic, 4, "'a':'x','b':'y'");
            spark("ALTER TABLE %t DROP COLUMN b");
            send(topic, 6, "'a':'x','b':'y'");
            awaitRows(job, 8);
            send(topic, 8, "'c':'x','b':'y','new%d':true");
            awaitRows(job, 10);
            assertThat(job.stop().succeeded().err())
                    .contains("has been renamed to c", "has been dropped")
                    .doesNotContain("estart");
        }

        assertThat(Tables.rows(table()).get(0)).containsOnlyKeys("key", "c", "new0", "new1");
        assertThat(spark("SELECT key, c, new0, new1 FROM %t"))
                .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 10)
                        .mapToObj(id -> asList((Object) id, "x", id == 8 ? true : null, id == 9 ? true : null))
                        .toList());
    }

    /** One message to each partition, and so to each writer. */
    private static void send(String topic, long firstId, String fields) {
        Kafka.send(Stream.of(0, 1).map(partition -> {
            String value = "{'id':" + (firstId + partition) + "," + fields.replace("%d", partition.toString()) + "}";
            return new ProducerRecord<>(
                    topic, partition, null, value.replace('\'', '"').getBytes(UTF_8));
        }));
    }

    private void awaitRows(Running job, int rows) {
        job.until(rows + " rows", () -> Tables.rows(table()).size() >= rows);
    }

    private static List<Object> row(long id) {
        return asList(id, "p" + id % 2, List.of(asList("c" + id, null)), null);
    }

    private Path table() {
        return folder.resolve("table");
    }

    private List<List<Object>> spark(String statement) {
        return Spark.sql(statement.replace("%t", Spark.table(table())));
    }

    private Outcome ours(String command, Object... arguments) {
        return Cli.run(command, table(), List.of(arguments)).succeeded();
    }

    private void load(String json, Object... options) throws IOException {
        ours("load", Files.writeString(folder.resolve("rows.json"), json.replace('\'', '"')), List.of(options));
    }
}
