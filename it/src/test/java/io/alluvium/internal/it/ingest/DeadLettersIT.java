package io.alluvium.internal.it.ingest;

import static io.alluvium.internal.storage.testing.FaultyStorage.Call.CREATE_IF_ABSENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Tables;
import io.alluvium.internal.storage.testing.FaultyStorage;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeadLettersIT {
    @TempDir
    Path folder;

    private Path table;
    private Path letters;

    @BeforeEach
    void nameTables() {
        table = folder.resolve("t");
        letters = folder.resolve("t_dead_letters");
    }

    @Test
    void aCrashBetweenTheTwoCommitsStillGivesExactlyOneLetter() {
        String topic = Kafka.topic(1);
        Kafka.send(topic, "{\"n\":1}");
        Json.catchUp(topic, table).succeeded();
        Kafka.send(topic, "{\"n\":\"x\"}", "{\"n\":3}");
        FaultyStorage storage = FaultyStorage.at(table);
        crashBefore(storage, "_dead_letters/_delta_log/00000000000000000001.json");

        Json.catchUp(topic, storage.location()).failed(1, "crash");
        assertThat(Tables.sorted(table, "n")).containsExactly(1, 3);
        assertThat(Tables.rows(letters)).isEmpty();
        Cli.run("vacuum", table, "--retain", "0s", "--force").succeeded();
        Json.catchUp(topic, table).succeeded();
        Json.catchUp(topic, table).succeeded();

        assertThat(Tables.sorted(table, "n")).containsExactly(1, 3);
        assertThat(Tables.rows(letters)).singleElement().satisfies(letter -> {
            assertThat(letter)
                    .containsEntry("topic", topic)
                    .containsEntry("offset", 1L)
                    .containsEntry("value", "{\"n\":\"x\"}".getBytes(UTF_8));
            assertThat(letter.get("error")).asString().contains("Field n", "long");
        });
    }

    @Test
    void aTombstoneIsCountedAndAnEmptyValueIsALetter() {
        String topic = Kafka.topic(1);
        Kafka.send(Stream.of("{\"n\":1}", null, "")
                .map(value -> new ProducerRecord<>(
                        topic, "k".getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8))));

        assertThat(Json.catchUp(topic, table).succeeded().out()).contains("1 row", "1 tombstone", "1 dead letter");

        assertThat(Tables.column(letters, "offset")).containsExactly(2L);
    }

    @Test
    void replayTakesEachLetterOnceAfterAFixEvenIfItCrashes() {
        String topic = Kafka.topic(1);
        Kafka.send(topic, "{\"n\":1}", "[{\"n\":2},{\"n\":-2}]", "{\"n\":-3}", "{");
        Json.catchUp(topic, table, "--set", "delta.constraints.positive=n > 0").succeeded();
        assertThat(Tables.sorted(table, "n")).containsExactly(1);
        assertThat(Tables.column(letters, "error"))
                .anySatisfy(error -> assertThat(error).asString().contains("positive"));

        Cli.run("config", table, "delta.constraints.positive=").succeeded();
        assertThat(Cli.run("replay", table, "--dry-run").succeeded().out()).contains("Would replay 2 dead letters");
        FaultyStorage storage = FaultyStorage.at(table);
        crashBefore(storage, "_dead_letters/_delta_log/");
        Cli.run("replay", storage.location()).failed(1, "crash");
        Cli.run("reorganize", letters, "--compress-all").succeeded();

        assertThat(Cli.run("replay", table).succeeded().out()).contains("Replayed 0", "kept: 1 dead letter");
        assertThat(Tables.sorted(table, "n")).containsExactly(-3, -2, 1, 2);
        assertThat(Tables.column(letters, "offset")).containsExactly(3L);
    }

    @Test
    void aFloodStopsTheJobBeforeItIsCommitted() {
        Flow flow = Flow.in(folder, 2);
        flow.produce(0, 1000);

        flow.catchUp("--format", "json", "--parallelism", 2).failed(1, "--max-bad-percent 50", "--format");

        assertThat(Cli.run("offsets", flow.table(), "--json").column("next_offset"))
                .containsOnly("0");
        assertThat(Tables.rows(flow.deadLetters())).isEmpty();
        flow.catchUp().succeeded();
        flow.assertOnceEach(1000);
    }

    @Test
    void aWrongFormatWithNoSchemaCreatesNoTable() {
        Flow flow = Flow.in(folder, 1);
        flow.produce(0, 5);

        Json.catchUp(flow.topic(), table).failed(1, "read as json", "offset 0", "--format");

        assertThat(table).doesNotExist();
    }

    @Test
    void failingOnABadRecordNamesItsPlace() {
        Flow flow = Flow.in(folder, 1);
        Kafka.send(flow.topic(), 0, 5, id -> id == 3 ? Flow.BROKEN : Flow.message(id));

        flow.catchUp("--on-bad-record", "fail").failed(1, "topic " + flow.topic() + ", partition 0, offset 3");
        flow.catchUp("--dead-letters", folder.resolve("elsewhere")).succeeded();

        assertThat(flow.ids()).containsExactly(0, 1, 2, 4);
        assertThat(Tables.column(folder.resolve("elsewhere"), "offset")).containsExactly(3L);
        assertThat(Cli.run("replay", flow.table()).succeeded().out()).contains("kept: 1 dead letter");
    }

    private static void crashBefore(FaultyStorage storage, String pathPart) {
        storage.before(CREATE_IF_ABSENT, pathPart, Integer.MAX_VALUE, () -> {
            throw new AlluviumException("crash");
        });
    }
}
