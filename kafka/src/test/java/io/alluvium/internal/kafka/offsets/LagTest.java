package io.alluvium.internal.kafka.offsets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.offsets.Lag.PartitionLag;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.kafka.testing.Reading;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LagTest {
    private final ManualClock clock = new ManualClock();
    private final MemoryCluster cluster = new MemoryCluster(clock);
    private final MemoryLog log = cluster.create("t", 2).addIds(100);
    private Reading reading;

    @BeforeEach
    void readFifty(@TempDir Path folder) {
        reading = Reading.upTo(Table.open(Tables.create(folder, Tables.IDS).location(), clock), cluster, log, 50);
    }

    @Test
    void theAgeIsThatOfTheOldestUnreadMessageInAnyPartitionANewOneIncluded() {
        cluster.setOffsetsPerPoll(10);
        clock.advance(Duration.ofMinutes(7));
        cluster.grow("t", 3);
        cluster.log("t", 2).addIds(4);
        clock.advance(Duration.ofMinutes(1));

        assertThat(lag().partitions())
                .extracting(PartitionLag::messages, PartitionLag::age)
                .containsExactly(
                        tuple(50L, Duration.ofMinutes(8)), tuple(0L, Duration.ZERO), tuple(4L, Duration.ofMinutes(1)));
        assertThat(lag().messages()).isEqualTo(54);
        assertThat(lag().age()).isEqualTo(Duration.ofMinutes(8));
    }

    @Test
    void markersAreNoLagHoweverOld() {
        reading.readTo(log, 100);
        log.addMarker().addMarker();
        clock.advance(Duration.ofDays(1));

        assertThat(lag().oldest()).isEmpty();
        assertThat(lag().age()).isZero();
    }

    @Test
    void aTopicThatCannotBeReadOnIsAProblemAndNoFigure() {
        cluster.create("gone", 1);
        reading.begin("gone");
        cluster.delete("gone");
        log.deleteBefore(60);

        assertThat(lag().partitions()).isEmpty();
        assertThat(lag().problems())
                .map(Problem::toString)
                .satisfiesExactly(
                        problem -> assertThat(problem).contains("Topic gone", "does not exist"),
                        problem -> assertThat(problem).contains("a gap of 10"));
    }

    @Test
    void aGroupGetsACopyForLagMonitorsAndEachSpellOfFailuresIsToldOnce() {
        List<Problem> notices = new ArrayList<>();
        GroupCopy copy = new GroupCopy("monitor", cluster, notices::add);

        for (boolean away : List.of(true, true, false, true)) {
            cluster.setAway(away);
            copy.send(reading.offsets());
        }
        copy.await();

        assertThat(cluster.group("monitor")).containsEntry(log.partition(), 50L);
        assertThat(notices).map(Problem::toString).hasSize(2).allMatch(notice -> notice.contains("group monitor"));
    }

    private Lag lag() {
        return Lag.of(reading.table().snapshot(), cluster);
    }
}
