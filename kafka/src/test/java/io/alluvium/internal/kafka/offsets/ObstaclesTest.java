package io.alluvium.internal.kafka.offsets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.kafka.testing.Reading;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.deadletters.Ledgers;
import io.alluvium.internal.table.deadletters.LetterWriter;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.table.write.BufferPool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each obstacle is gone once the command that it names has run. */
class ObstaclesTest {
    private final MemoryCluster cluster = new MemoryCluster();
    private final MemoryLog log = cluster.create("t", 2).addIds(100);
    private Reading reading;

    @BeforeEach
    void readFifty(@TempDir Path folder) {
        reading = Reading.upTo(Tables.create(folder, Tables.IDS), cluster, log, 50);
    }

    @Test
    void aCleanElectionNewPartitionsAndRetentionUpToTheOffsetAreNone() {
        log.elect(100).addIds(5).deleteBefore(50);
        cluster.grow("t", 3);

        assertThat(obstacles().find()).isEmpty();
    }

    @Test
    void aRecreatedTopicIsReadFromItsStartEvenIfItHasFewerPartitions() {
        cluster.create("t", 1).addIds(80);

        assertThatThrownBy(obstacles()::checkIdentity).hasMessageContaining("was deleted and recreated");
        follow(0, "--to earliest");
        assertThat(reading.next("t")).containsExactly(0L);
    }

    @Test
    void messagesThatRetentionHasDeletedUnreadAreCounted() {
        log.deleteBefore(60);

        assertThatThrownBy(obstacles()::check).hasMessageContaining("a gap of 10");
        follow(0, "--to 0=60");
        assertThat(reading.next("t")).containsExactly(60L, 0L);
    }

    @Test
    void anUncleanElectionShowsThoughTheLogHasGrownPastTheOffsetAgain() {
        log.elect(30).addIds(70);

        follow(0, "diverges from the table's at offset 30", "The table keeps the rows");
        assertThat(reading.next("t")).containsExactly(30L, 0L);
    }

    @Test
    void aLeaderThatIsOlderThanTheOffsetsEpochHasDivergedAtAnUnknownPlace() {
        Annotate.NOTES.commit(
                reading.table(),
                attempt -> Notes.of("TEST").and(reading.offsets().progress().setPosition("t:0", 50, 7)));

        follow(0, "at an unknown offset");
        assertThat(reading.next("t")).containsExactly(0L, 0L);
    }

    @Test
    void withoutAnEpochOnlyALogThatIsTooShortShows() {
        reading.reset(null, "0=50").commit(false);
        log.elect(30);

        follow(0, "was truncated and now ends at 30");
        assertThat(reading.next("t")).containsExactly(30L, 0L);
    }

    @Test
    void anOffsetThatIsResetToTheEndGetsTheLeadersEpochAtOnce() {
        reading.reset(null, "latest").commit(false);
        log.elect(90).addIds(20);

        follow(0, "at offset 90");
    }

    @Test
    void aVanishedOffsetIsFoundInTheHistory() {
        reading.expire(log);

        follow(0, "have vanished", "for partition 0.", "--to 0=50");
        assertThat(reading.next("t")).containsExactly(50L, 0L);
    }

    @ParameterizedTest
    @CsvSource({"0, 50", "1, 80"})
    void anotherEnginesRestoreOffersBothOffsets(int choice, long next) throws IOException {
        long restored = reading.table().snapshot().version();
        reading.readTo(log, 80);
        reading.restoreAsSpark(restored);

        assertThatThrownBy(() -> Obstacles.checkNotRolledBack(reading.offsets(), cluster))
                .hasMessageContaining("RESTORE");
        follow(choice, "--to 0=50,1=0\n", "--to 0=80,1=0");
        assertThat(reading.next("t")).containsExactly(next, 0L);
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1, 1"})
    void afterAnotherEnginesRestoreALetterStaysUnlessItsMessageIsReadAgain(int choice, long letters)
            throws IOException {
        Table table = reading.table();
        long restored = table.snapshot().version();
        LetterWriter writer = new LetterWriter(table, "default", new BufferPool(1 << 20));
        writer.write(Rows.of(new StructType(DeadLetters.SCHEMA.fields().subList(0, 3)), List.of("t", 0, 60L)));
        List<DataFile> files = writer.flush();
        Ledgers ledgers = new Ledgers(table, "default");
        Annotate.NOTES.commit(table, attempt -> ledgers.decide(attempt, files, place -> Map.of()));
        reading.readTo(log, 80);
        reading.restoreAsSpark(restored);

        follow(choice, "RESTORE");
        ledgers.finish(table.snapshot());

        assertThat(DeadLetters.of(table.snapshot()).get(0).snapshot().liveRows())
                .isEqualTo(letters);
    }

    @Test
    void aRestoreOfARestoreGoesBackToTheFirstOnesOffsets() throws IOException {
        long first = reading.table().snapshot().version();
        reading.readTo(log, 80);
        reading.restoreAsSpark(first);
        reading.restoreAsSpark(reading.table().snapshot().version());

        follow(0, "--to 0=50,1=0");
    }

    @Test
    void aRestoreThatTakesNoMessageBackIsNoneAndCostsNoRequest() throws IOException {
        reading.restoreAsSpark(reading.table().snapshot().version());
        int requests = cluster.requests();

        Obstacles.checkNotRolledBack(reading.offsets(), cluster);

        assertThat(cluster.requests()).isEqualTo(requests);
        assertThat(obstacles().find()).isEmpty();
    }

    @Test
    void theCommandTouchesNoOtherPipelineOrTopic() {
        Reading live = reading;
        reading = new Reading(live.table(), "backfill", cluster);
        cluster.create("u", 1).addIds(20);
        reading.begin("t");
        reading.begin("u");
        log.deleteBefore(10);

        follow(0, "--name backfill --topic t --to 0=10");

        assertThat(reading.next("u")).containsExactly(0L);
        assertThat(live.next("t")).containsExactly(50L, 0L);
    }

    private void follow(int choice, String... words) {
        Problem problem = obstacles().find().orElseThrow();
        assertThat(problem.toString()).contains(words);
        reading.follow(problem, choice);
        assertThat(obstacles().find()).isEmpty();
    }

    private Obstacles obstacles() {
        return new Obstacles(reading.offsets(), cluster.topic("t"), cluster);
    }
}
