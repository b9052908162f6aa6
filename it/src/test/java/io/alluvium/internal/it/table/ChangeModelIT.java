package io.alluvium.internal.it.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.it.harness.Tables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random changes through a real broker, with kills, rescaling, compaction and deletes, must end as a map does. */
class ChangeModelIT {
    private static final int HOT_KEYS = 150;

    /** Keys from here on change only in the first round, so that deleting them later races with no upsert. */
    private static final int FIRST_COLD_KEY = 1000;

    private final Random random = new Random(5);
    private final Map<Long, List<Object>> model = new HashMap<>();
    private final String topic = Kafka.topic(3);
    private Path table;
    private long serial;

    @Test
    void sparkReadsTheMapsRowsAndTheSameChangeFeed(@TempDir Path folder) {
        table = folder.resolve("t");
        change(200, FIRST_COLD_KEY);
        Cli.run(ingest(2, "--until-latest")).succeeded();

        try (Running compaction = Cli.start("compact", table, "--watch")) {
            for (int parallelism : new int[] {1, 3, 2}) {
                try (Child job = Child.start(ingest(parallelism, "--commit-interval=200ms"))) {
                    changeUntilCommitted(job);
                    deleteColdKeys(FIRST_COLD_KEY + 40L * parallelism, parallelism == 3);
                    changeUntilCommitted(job);
                    change(300, 0);
                    job.kill();
                }
            }
            Cli.run(ingest(3, "--until-latest")).succeeded();
            compaction.stop().succeeded();
        }

        assertThat(Spark.sql("select id, part, serial from " + Spark.table(table)))
                .containsExactlyInAnyOrderElementsOf(model.values());
        for (long version = 0; version <= Tables.version(table); version++) {
            assertThat(Tables.rows(table, version))
                    .extracting(row -> row.get("id"))
                    .doesNotHaveDuplicates();
        }
        assertThat(Cli.run("history", table, "--json").column("operation")).contains("COMPACT", "DELETE");
        assertThat(ourFeed())
                .anyMatch(change -> change.contains("update_preimage"))
                .containsExactlyInAnyOrderElementsOf(Spark.column(
                                "select concat_ws(' ', id, part, serial, _change_type, _commit_version) from table_changes_by_path('"
                                        + table + "', 0)")
                        .stream()
                        .map(String.class::cast)
                        .toList());
        Cli.run("verify", table, "--deep").succeeded();
    }

    private Object[] ingest(int parallelism, String more) {
        return new Object[] {
            "ingest",
            "--brokers",
            Kafka.brokers(),
            "--topic",
            topic,
            "--table",
            table,
            "--primary-key=id",
            "--partition-by=part",
            "--parallelism=" + parallelism,
            "--set=delta.enableChangeDataFeed=true",
            "--set=rowgroup.max-rows=64",
            "--set=rowgroup.bulk-min-rows=40",
            "--set=deltastore.max-files=3",
            "--set=compaction.interval=100ms",
            more
        };
    }

    private void change(int count, int firstKey) {
        List<ProducerRecord<byte[], byte[]>> messages = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            long id = (long) firstKey + random.nextInt(HOT_KEYS);
            byte[] value = null;
            if (random.nextInt(5) == 0) {
                model.remove(id);
            } else {
                List<Object> row = List.of(id, "p" + random.nextInt(2), serial++);
                model.put(id, row);
                value = "{\"id\":%s,\"part\":\"%s\",\"serial\":%s}"
                        .formatted(row.toArray())
                        .getBytes(UTF_8);
            }
            messages.add(new ProducerRecord<>(topic, ("{\"id\":" + id + "}").getBytes(UTF_8), value));
        }
        Kafka.send(messages.stream());
    }

    private void changeUntilCommitted(Running job) {
        for (int commit = 0; commit < 3; commit++) {
            long first = serial;
            change(60, 0);
            job.until(
                    "it commits",
                    () -> Tables.column(table, "serial").stream().anyMatch(value -> (Long) value >= first));
        }
    }

    private void deleteColdKeys(long from, boolean purge) {
        String where = "id between " + from + " and " + (from + 19);
        (purge ? Cli.run("delete", table, "--where", where, "--purge") : Cli.run("delete", table, "--where", where))
                .succeeded();
        model.keySet().removeIf(id -> id >= from && id < from + 20);
    }

    private List<String> ourFeed() {
        return Cli.run("changes", table, "--from=0", "--json")
                .json()
                .valueStream()
                .map(row -> String.join(
                        " ",
                        Stream.of("id", "part", "serial", "_change_type", "_commit_version")
                                .filter(row::hasNonNull)
                                .map(field -> row.get(field).asText())
                                .toList()))
                .toList();
    }
}
