package io.alluvium.internal.kafka.offsets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.kafka.offsets.OffsetReset.Move;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.kafka.testing.Reading;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OffsetResetTest {
    private final ManualClock clock = new ManualClock();
    private final MemoryCluster cluster = new MemoryCluster(clock);
    private final MemoryLog log = cluster.create("t", 2).addIds(100);
    private Reading reading;

    @BeforeEach
    void readFifty(@TempDir Path folder) {
        reading = Reading.upTo(Tables.create(folder, Tables.IDS), cluster, log, 50);
    }

    @Test
    void aPreviewCountsWhatIsSkippedAndRepeatedAndChangesNothing() {
        assertThat(reading.reset(null, "latest").preview())
                .containsExactly(new Move("t", 0, 50L, 100, 50, 0), new Move("t", 1, 0L, 0, 0, 0));
        assertThat(reading.reset(null, " 0 = 20").preview()).contains(new Move("t", 0, 50L, 20, 0, 30));
        assertThat(reading.next("t")).containsExactly(50L, 0L);
    }

    @Test
    void aTimeMeansItsFirstMessageOrElseTheEnd() {
        cluster.log("t", 1).addIds(7);
        clock.advance(Duration.ofHours(1));
        log.addIds(5);

        reading.reset(null, clock.instant().toString()).commit(false);

        assertThat(reading.next("t")).containsExactly(100L, 7L);
    }

    @Test
    void itFencesARunningJobAndIsRecorded() {
        long running = reading.offsets().progress().nextEpoch() - 1;

        reading.reset(null, "0=70").commit(false);

        assertThatThrownBy(() -> reading.offsets().progress().checkNotFenced(running))
                .hasMessageContaining("is fenced");
        CommitInfo info = reading.table()
                .snapshot()
                .recentCommits()
                .findFirst()
                .orElseThrow()
                .info();
        assertThat(info.operation()).isEqualTo("RESET OFFSETS");
        assertThat(info.parameters()).containsEntry("moves", "t:0 from 50 to 70, t:1 from 0 to 0");
        assertThat(info.metrics()).containsEntry("numSkippedMessages", "20");
    }

    @Test
    void messagesPastADivergenceAreUnreadAndSoAreNotRepeated() {
        log.elect(30).addIds(70);

        assertThat(reading.reset(null, "0=30").preview()).contains(new Move("t", 0, 50L, 30, 0, 0));
    }

    @Test
    void aDivergenceStaysInAPartitionThatIsNotNamed() {
        log.elect(30).addIds(70);

        reading.reset(null, "1=0").commit(false);

        assertThat(new Obstacles(reading.offsets(), cluster.topic("t"), cluster).find())
                .isPresent();
    }

    @Test
    void emptyingTheTableStartsItsOtherPipelinesAfresh() {
        Reading other = new Reading(reading.table(), "other", cluster);
        other.begin("t");
        Tables.append(reading.table(), Tables.ids(0, 50));

        reading.reset(null, "earliest").commit(true);

        assertThat(Tables.readIds(reading.table())).isEmpty();
        assertThat(reading.next("t")).containsExactly(0L, 0L);
        assertThat(other.offsets().topics()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0=1,0=2   | --to names partition 0 twice.
            2=0       | topic t has partitions 0 to 1.
            0=101     | its offsets run from 0 to 100.
            yesterday | It takes a time such as
            """)
    void anImpossibleTargetIsRefused(String to, String words) {
        assertThatThrownBy(() -> reading.reset(null, to))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(words);
    }

    @Test
    void aVanishedOffsetMustBeGivenToo() {
        reading.expire(log);

        assertThatThrownBy(() -> reading.reset(null, "1=0").commit(false))
                .hasMessageContaining("partition 0 has vanished");
        assertThat(reading.reset(null, "0=50,1=0").commit(false)).contains(new Move("t", 0, null, 50, 50, 0));
    }

    @Test
    void theTopicMustBeNamedWhereTheTableDoesNotTell() {
        cluster.create("u", 1).addIds(3);
        reading.begin("u");
        Reading unknown = new Reading(reading.table(), "unknown", cluster);

        assertThatThrownBy(() -> reading.reset(null, "0=1"))
                .hasMessage("Say with --topic whose partitions --to means: t, u.");
        assertThatThrownBy(() -> unknown.reset(null, "latest"))
                .hasMessageEndingWith("--name can be default. To set the first ones, give --topic.");

        unknown.reset("u", "latest").commit(false);
        assertThat(unknown.next("u")).containsExactly(3L);
    }
}
