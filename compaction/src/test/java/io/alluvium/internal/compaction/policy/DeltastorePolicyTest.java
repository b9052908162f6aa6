package io.alluvium.internal.compaction.policy;

import static io.alluvium.internal.compaction.policy.Model.FULL;
import static io.alluvium.internal.table.rowgroups.RowgroupState.CLOSED;
import static io.alluvium.internal.table.rowgroups.RowgroupState.COMPRESSED;
import static io.alluvium.internal.table.rowgroups.RowgroupState.OPEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeltastorePolicyTest {
    @Test
    void aClosedRowgroupIsMovedAndItsLastFilesOverflowStays() {
        Model table = new Model("rowgroup.max-rows=100");
        table.delta(70);
        table.delta(45);
        assertThat(table.run(Goal.COMPACT).steps()).extracting(Step::kind).containsExactly(DeltastoreRule.MOVE);
        assertThat(table.rowgroups(COMPRESSED))
                .extracting(Rowgroup::totalRows, Rowgroup::transition, Rowgroup::trimReason)
                .containsExactly(tuple(100L, Transition.TUPLE_MOVER, TrimReason.NO_TRIM));
        assertThat(table.rows(OPEN)).containsExactly(15L);
    }

    @Test
    void theDelayCountsFromTheClosingAndSurvivesConsolidation() {
        Model table = new Model("rowgroup.max-rows=100", "compression-delay=10min", "deltastore.max-files=2");
        table.delta(70);
        table.advance("30min");
        table.delta(45);
        Instant due = table.now.plus(Duration.ofMinutes(10));
        for (int minute = 1; minute < 10; minute++) {
            table.advance("1min");
            table.delta(1);
            assertThat(table.run(Goal.COMPACT).waiting().get(0))
                    .extracting(Waiting::until, Waiting::reason)
                    .containsExactly(due, "closed, and held by compression-delay=10min");
            assertThat(table.rowgroups(OPEN).get(0).files()).hasSize(2);
        }
        table.advance("1min");
        table.run(Goal.COMPACT);
        assertThat(table.rows(COMPRESSED)).containsExactly(100L);
    }

    @Test
    void aChangedDelayAppliesToRowgroupsThatAreAlreadyWaiting() {
        Model table = new Model("rowgroup.max-rows=100", "compression-delay=1d");
        table.delta(100);
        table.advance("5min");
        assertThat(table.run(Goal.COMPACT).steps()).isEmpty();
        table.set("compression-delay=5min");
        assertThat(table.run(Goal.COMPACT).steps()).hasSize(1);
    }

    @Test
    void anOpenRowgroupIsFlushedOnlyOnceIdleForBothSettings() {
        Model table = new Model("compression-delay=2h");
        table.delta(10);
        table.advance("119min");
        assertThat(table.run(Goal.COMPACT).steps()).isEmpty();
        table.advance("1min");
        assertThat(table.run(Goal.COMPACT).steps())
                .extracting(Step::reason)
                .containsExactly("the open rowgroup got no row for compression-delay=2h");
    }

    @Test
    void reorganizeIgnoresTheDelayAndLeavesTheOpenRowgroupUnlessToldToCompressAll() {
        Model table = new Model("rowgroup.max-rows=100", "compression-delay=7d");
        IntStream.range(0, 40).forEach(file -> table.delta(3));
        table.run(Goal.REORGANIZE);
        assertThat(table.rows(CLOSED)).isEmpty();
        assertThat(table.rows(OPEN)).containsExactly(20L);
        table.run(Goal.COMPRESS_ALL);
        assertThat(table.rows(OPEN)).isEmpty();
        assertThat(table.rowgroups(COMPRESSED))
                .extracting(Rowgroup::totalRows, Rowgroup::transition, Rowgroup::trimReason)
                .containsExactly(
                        tuple(100L, Transition.REORG_NORMAL, TrimReason.NO_TRIM),
                        tuple(20L, Transition.REORG_FORCED, TrimReason.REORG));
    }

    @Test
    void rowsThatDieInTheDeltastoreCloseTheirRowgroupButAreNeverCompressed() {
        Model table = new Model("rowgroup.max-rows=100");
        table.delta(110);
        table.delete(0, 60, 105);
        table.run(Goal.COMPACT);
        assertThat(table.rows(COMPRESSED)).containsExactly(60L);
        assertThat(table.rows(OPEN)).containsExactly(5L);
    }

    @Test
    void aRowgroupThinnedOutByDeletesIsMovedAndMergedInOneWrite() {
        Model table = new Model("rowgroup.max-rows=100");
        table.compressed(70);
        table.delta(100);
        table.delete(1, 0, 50);
        assertThat(table.run(Goal.COMPACT).steps())
                .extracting(Step::rowsEncoded)
                .containsExactly(120L);
        assertThat(table.rows(COMPRESSED)).containsExactly(100L, 20L);
    }

    @Test
    void aBacklogIsMovedInPieces() {
        Model table = new Model("compression-delay=1s");
        IntStream.range(0, 200).forEach(file -> table.delta(100_000));
        table.advance("1s");
        assertThat(table.run(Goal.TIDY_DELTASTORE).steps()).hasSize(3);
        assertThat(table.rows(COMPRESSED)).hasSize(19).containsOnly((long) FULL);
    }

    @Test
    void underTrickleARowIsWrittenAtMostFiveTimesAndFilesStayFew() {
        Model table = new Model();
        long written = 0;
        for (int commit = 0; commit < 3200; commit++) {
            table.delta(1000);
            written += 1000
                    + table.run(Goal.COMPACT).steps().stream()
                            .mapToLong(Step::rowsEncoded)
                            .sum();
            assertThat(table.deltaFiles()).isLessThanOrEqualTo(16);
        }
        assertThat(written).isLessThanOrEqualTo(5 * table.liveRows());
        assertThat(table.rows(COMPRESSED)).hasSize(3).containsOnly((long) FULL);
    }
}
