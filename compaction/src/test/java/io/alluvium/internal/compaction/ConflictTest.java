package io.alluvium.internal.compaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.repair.Restorer;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.text.Durations;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConflictTest {
    private Fixture table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = new Fixture(
                folder, "rowgroup.max-rows=100", "rowgroup.bulk-min-rows=10", "delta.enableDeletionVectors=true");
    }

    @Test
    void filesAppendedBetweenPlanningAndCommittingAMergeAreKept() throws Exception {
        table.append(20, 20);
        assertThat(table.run(Goal.REORGANIZE, () -> table.append(1, 1, 1)).steps())
                .isOne();
        assertThat(table.rowgroupRows()).containsExactly(40L, 3L);
        table.assertRows();
    }

    @Test
    void ofTwoCompactorsWithTheSamePlanOneWinsAndTheOtherDropsItsOutput() throws Exception {
        table.append(20, 20);
        Summary loser = table.run(Goal.REORGANIZE, () -> table.run(Goal.REORGANIZE));
        assertThat(loser).isEqualTo(new Summary(0, 0, List.of(), true));
        assertThat(table.storedFiles()).hasSize(3);
        table.assertRows();
    }

    @Test
    void aMergeWhoseCommitIsWrittenButReportedAsFailedCountsAsDone() {
        table.append(20, 20);
        table.storage.failAfter(Call.CREATE_IF_ABSENT, ".json", 1);
        assertThat(table.run(Goal.REORGANIZE)).isEqualTo(new Summary(1, 40, List.of(), true));
        table.assertRows();
    }

    @Test
    void outputIsKeptWhileTheCommitsOutcomeIsUnknown() {
        table.append(20, 20);
        table.storage.fail(Call.CREATE_IF_ABSENT, ".json", 100);
        assertThat(table.run(Goal.REORGANIZE).failures())
                .singleElement()
                .asString()
                .contains("may or may not be committed");
        assertThat(table.storedFiles()).hasSize(3);
    }

    @Test
    void aFailedStepLeavesNothingAndIsRetriedOnlyAfterItsBackOff() throws Exception {
        table.append(20, 20);
        table.storage.fail(Call.CREATE, "rowgroups-", 1);
        ManualClock clock = new ManualClock();
        Compactor compactor = new Compactor(Table.open(table.table.location(), clock));
        assertThat(compactor.run(Goal.COMPACT).failures())
                .singleElement()
                .asString()
                .contains("injected storage fault");
        assertThat(compactor.run(Goal.COMPACT).steps()).isZero();
        clock.advance(Durations.parse("1s"));
        assertThat(compactor.run(Goal.COMPACT).steps()).isOne();
        table.assertNoOrphans();
    }

    @ParameterizedTest
    @EnumSource(names = {"COMPRESS_ALL", "OPTIMIZE", "REBUILD"})
    void truncatedFilesAreReportedAndTheRestIsCompacted(Goal goal) throws IOException {
        table.append(20, 20, 20, 1, 1, 1);
        String compressed = table.truncate(table.rowgroups().get(1).files().get(0));
        String delta = table.truncate(table.rowgroups().get(3).files().get(1));
        assertThat(table.run(goal).failures())
                .hasSize(2)
                .anyMatch(failure -> failure.toString().contains(compressed))
                .anyMatch(failure -> failure.toString().contains(delta));
        assertThat(table.table.snapshot().files())
                .hasSize(goal == Goal.OPTIMIZE ? 4 : 3)
                .extracting(DataFile::id)
                .contains(compressed, delta);
        table.assertNoOrphans();
    }

    @Test
    void aRowDeletedDuringEveryAttemptStaysDeletedAndTheMergeFinishes() throws Exception {
        table.append(40, 40);
        AtomicLong next = new AtomicLong(7);
        Summary summary = table.run(Goal.REORGANIZE, () -> {
            long id = next.getAndIncrement();
            table.delete(row -> row == id);
        });
        assertThat(summary.steps()).isOne();
        assertThat(table.rowgroups())
                .extracting(Rowgroup::totalRows, Rowgroup::deletedRows)
                .containsExactly(tuple(80L, 1L));
        table.assertRows();
    }

    @Test
    void packingKeepsDeletes() {
        table.append(100, 100, 100);
        table.delete(id -> id % 50 == 49);
        assertThat(table.run(Goal.OPTIMIZE)).isEqualTo(new Summary(1, 0, List.of(), true));
        assertThat(table.rowgroups()).extracting(Rowgroup::deletedRows).containsExactly(2L, 2L, 2L);
        table.assertRows();
    }

    @Test
    void aWhollyDeletedRowgroupIsJustRemoved() {
        table.append(100);
        table.delete(id -> true);
        table.run(Goal.COMPACT);
        assertThat(table.table.snapshot().files()).isEmpty();
    }

    @Test
    void aRewriteIsDroppedIfARestoreBringsBackRowsThatItLeftOut() throws Exception {
        table.append(100);
        long whole = table.table.snapshot().version();
        table.delete(id -> id < 30);
        assertThat(table.run(Goal.REORGANIZE, () -> new Restorer(table.table, false).to(whole))
                        .steps())
                .isZero();
        assertThat(Tables.readIds(table.table)).hasSize(100);
    }

    @Test
    void randomDeletesBeforeAndDuringEveryKindOfStepAreAllKept() throws Exception {
        Random random = new Random(5);
        Tables.set(table.table, "deltastore.max-files=3", "rowgroup.max-rows=40", "rowgroup.bulk-min-rows=30");
        for (int round = 0; round < 3 * Goal.values().length; round++) {
            table.append(1 + random.nextInt(29), 1 + random.nextInt(60));
            int residue = random.nextInt(23);
            table.delete(id -> id % 23 == residue);
            AtomicInteger deletes = new AtomicInteger(2);
            Summary summary = table.run(List.of(Goal.values()).get(round % Goal.values().length), () -> {
                int late = random.nextInt(31);
                if (deletes.getAndDecrement() > 0) {
                    table.delete(id -> id % 31 == late);
                }
            });
            assertThat(summary.failures()).isEmpty();
            table.assertRows();
        }
        table.assertNoOrphans();
    }
}
