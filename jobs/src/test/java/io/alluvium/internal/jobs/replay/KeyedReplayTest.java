package io.alluvium.internal.jobs.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ObjectArrays;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.compaction.repair.Restorer;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.jobs.ingest.Pouring;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.OtherEngine;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A letter must not undo what came after it. A constraint makes letters of the changes with a negative value. */
class KeyedReplayTest {
    private Pouring pouring;
    private MemoryLog log;

    @BeforeEach
    void createTopic(@TempDir Path folder) {
        pouring = new Pouring(folder);
        log = pouring.cluster().create("t", 1);
    }

    @Test
    void aLaterChangeOrTombstoneOfItsKeyOverridesALetterAndAnEarlierOneDoesNot() throws Exception {
        send(1, 10, 1, -1, 2, -2, 2, 20, 3, -3, 4, -4, 4, -5);
        log.put("{\"id\":3}", null);
        ingest();

        assertThat(replay().overridden()).isEqualTo(3);

        assertThat(rows()).containsOnly(Map.entry(1L, -1L), Map.entry(2L, 20L), Map.entry(4L, -5L));
        assertThat(pouring.letters()).isZero();
    }

    @Test
    void withASequenceTheHigherValueWinsWhicheverCameLater() throws Exception {
        log.add(
                "{\"id\":1,\"v\":-1,\"s\":5}",
                "{\"id\":1,\"v\":10,\"s\":4}",
                "{\"id\":2,\"v\":-2,\"s\":5}",
                "{\"id\":2,\"v\":20,\"s\":5}");
        ingest("--sequence-by=s");

        replay();

        assertThat(rows()).containsOnly(Map.entry(1L, -1L), Map.entry(2L, 20L));
    }

    @Test
    void aChangeThatIsCommittedWhileTheReplayWritesOverridesItsLetterToo() throws Exception {
        send(1, 10, 1, -1, 2, -2);
        ingest();
        AtomicBoolean raced = new AtomicBoolean();

        ReplayTally tally = new Replay(
                        pouring.table(),
                        UnaryOperator.identity(),
                        brokers -> {
                            if (!raced.getAndSet(true)) {
                                send(2, 20);
                                assertThatCode(pouring::catchUp).doesNotThrowAnyException();
                            }
                            return pouring.cluster();
                        },
                        false)
                .run();

        assertThat(tally.rows()).isEqualTo(1);
        assertThat(rows()).containsOnly(Map.entry(1L, -1L), Map.entry(2L, 20L));
    }

    @Test
    void aLetterWhoseMessageKafkaHasLostIsKeptAndProducingItAgainMakesItCount() throws Exception {
        send(1, 10, 2, -2, 3, -3);
        ingest();
        log.deleteBefore(2);

        assertThat(replay().reasons())
                .singleElement()
                .asString()
                .contains("offset 1: Kafka no longer holds", "Produce the message again");
        assertThat(rows()).containsOnlyKeys(1L, 3L);

        send(2, -2);
        pouring.catchUp();
        assertThat(rows()).containsEntry(2L, -2L);
    }

    @Test
    void aRecreatedTopicCannotJudgeTheLetters() throws Exception {
        send(1, 10, 2, -2);
        ingest();
        log = pouring.cluster().create("t", 1);
        send(1, 10, 2, -2);

        assertThatThrownBy(this::replay).hasMessageContaining("deleted and recreated");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDeleteOverridesTheLettersBeforeItByKeyOrByPredicate(boolean deletionVectors) throws Exception {
        send(1, 10, 2, 20, 1, -1, 2, -2, 3, -3, 4, -4);
        ingest("--set=delta.enableDeletionVectors=" + deletionVectors);
        Tables.delete(pouring.table(), "v = 10 OR id = 3");

        replay();

        assertThat(rows()).containsOnly(Map.entry(2L, -2L), Map.entry(4L, -4L));
    }

    @Test
    void aDeletesPredicateHasTheColumnNamesOfItsVersion() throws Exception {
        log.add("{\"id\":1,\"v\":1,\"w\":0}", "{\"id\":2,\"v\":-2,\"w\":7}", "{\"id\":3,\"v\":-3,\"w\":8}");
        ingest("--set=delta.columnMapping.mode=name");
        Tables.delete(pouring.table(), "w = 7");
        OtherEngine.rename(pouring.table(), "w", "weight");

        replay();

        assertThat(rows()).containsOnlyKeys(1L, 3L);
    }

    @Test
    void aDeleteBeforeTheLetterDoesNotCount() throws Exception {
        send(1, 10, 2, 20);
        ingest();
        Tables.delete(pouring.table(), "id = 1");
        send(1, -1);
        ingest();

        replay();

        assertThat(rows()).containsEntry(1L, -1L);
    }

    @Test
    void aDeleteThatWasUndoneDoesNotCount() throws Exception {
        send(1, 10, 1, -1);
        ingest();
        long before = pouring.table().snapshot().version();
        Tables.delete(pouring.table(), "id = 1");
        new Restorer(pouring.table(), false).to(before);

        replay();

        assertThat(rows()).containsOnly(Map.entry(1L, -1L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLoadOverridesTheKeysThatItWroteAndNotThoseThatItCopied(boolean deletionVectors) throws Exception {
        send(1, 10, 2, 20, 1, -1, 2, -2);
        ingest("--set=delta.enableDeletionVectors=" + deletionVectors);
        Table table = pouring.table();
        try (KeyedMerger merger = new KeyedMerger()) {
            KeyedTables.upsert(table, merger, Rows.of(table.snapshot().schema(), List.of(1L, 11L)));
        }

        replay();

        assertThat(rows()).containsOnly(Map.entry(1L, 11L), Map.entry(2L, -2L));
    }

    @Test
    void whereTheFilesOfADeleteAreGoneOnlyKeysThatStillHaveARowAreReplayed() throws Exception {
        send(1, 10, 2, 20, 1, -1, 2, -2);
        ingest("--set=delta.enableDeletionVectors=false");
        List<DataFile> old = List.copyOf(pouring.table().snapshot().files());
        Tables.delete(pouring.table(), "v = 10");
        Tables.lose(pouring.table(), old);

        assertThat(replay().reasons()).singleElement().asString().contains("offset 2: Vacuum has deleted files");

        assertThat(rows()).containsOnly(Map.entry(2L, -2L));
        assertThat(pouring.letters()).isEqualTo(1);
    }

    private void send(long... idsAndValues) {
        for (int index = 0; index < idsAndValues.length; index += 2) {
            long id = idsAndValues[index];
            log.put("{\"id\":" + id + "}", "{\"id\":" + id + ",\"v\":" + idsAndValues[index + 1] + "}");
        }
    }

    private void ingest(String... flags) throws Exception {
        String[] usual = {"--primary-key=id", "--on-bad-record=dead-letter", "--set=delta.constraints.positive=v > 0"};
        pouring.catchUp(ObjectArrays.concat(usual, flags, String.class));
        Tables.set(pouring.table(), "delta.constraints.positive=");
    }

    @CanIgnoreReturnValue
    private ReplayTally replay() {
        return new Replay(pouring.table(), UnaryOperator.identity(), brokers -> pouring.cluster(), false).run();
    }

    private Map<Object, Object> rows() {
        return pouring.rows().stream().collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
    }
}
