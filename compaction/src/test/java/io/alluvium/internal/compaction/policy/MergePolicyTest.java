package io.alluvium.internal.compaction.policy;

import static io.alluvium.internal.compaction.policy.Model.FULL;
import static io.alluvium.internal.table.rowgroups.RowgroupState.COMPRESSED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergePolicyTest {
    private final Model table = new Model();

    /** Each rowgroup before is given as its rows, or as its rows and how many of them are deleted. */
    @ParameterizedTest
    @CsvSource({
        "102400 102400 102400 102400 102400, 512000",
        "1000000-100000, 900000",
        "1048576-110000, 938576",
        "500000 1048576-629146, 919430",
        "600000 600000, 1048576 151424",
        "1048576-104857, 1048576",
        "1048576 500000, 1048576 500000"
    })
    void reorganizeGivesTheDocumentedRowgroups(String before, String after) {
        for (String rowgroup : Splitter.on(' ').split(before)) {
            List<String> counts = Splitter.on('-').splitToList(rowgroup + "-0");
            table.compressed(Long.parseLong(counts.get(0)));
            table.delete(table.files.size() - 1, 0, Long.parseLong(counts.get(1)));
        }
        table.run(Goal.REORGANIZE);
        assertThat(table.rows(COMPRESSED).stream().map(String::valueOf).collect(joining(" ")))
                .isEqualTo(after);
    }

    @Test
    void aRowgroupTrimmedForItsBytesIsLeftAlone() {
        table.compressed(400_000, TrimReason.DICTIONARY_SIZE, "a");
        table.compressed(200_000);
        assertThat(table.run(Goal.REORGANIZE).steps()).isEmpty();
    }

    @Test
    void theJobDoesNotRewriteALargeRemnantForASmallArrival() {
        table.compressed(800_000);
        table.compressed(1000);
        Plan plan = table.run(Goal.COMPACT);
        assertThat(plan.steps()).isEmpty();
        assertThat(plan.waiting()).singleElement().extracting(Waiting::liveRows).isEqualTo(801_000L);
        table.compressed(1500);
        table.run(Goal.COMPACT);
        assertThat(table.rows(COMPRESSED)).containsExactly(800_000L, 2500L);
        assertThat(table.rowgroups(COMPRESSED).get(1).trimReason()).isEqualTo(TrimReason.AUTO_MERGE);
    }

    @Test
    void bulkCommitsEndInFullRowgroupsWithFewRewrites() {
        long written = 0;
        for (int commit = 0; commit < 200; commit++) {
            table.compressed(150_000);
            written += 150_000
                    + table.run(Goal.COMPACT).steps().stream()
                            .mapToLong(Step::rowsEncoded)
                            .sum();
        }
        assertThat(written).isLessThan(4 * table.liveRows());
        assertThat(table.rows(COMPRESSED).stream().filter(rows -> rows == FULL)).hasSize(28);
    }

    @Test
    void purgingOneRowgroupOfAPackedFileCopiesTheOthersWithTheirDeletes() {
        IntStream.range(0, 4).forEach(file -> table.compressed(FULL));
        table.run(Goal.OPTIMIZE);
        table.delete(0, FULL - 5, FULL + 200_000);
        Step purge = Iterables.getOnlyElement(table.run(Goal.REORGANIZE).steps());
        assertThat(purge.reason()).isEqualTo("200,000 deleted rows in 1 rowgroup reach merge.deleted-percent=10");
        assertThat(purge.rowsEncoded()).isEqualTo(FULL - 200_000);
        assertThat(table.rowgroups(COMPRESSED))
                .extracting(Rowgroup::deletedRows)
                .containsExactlyInAnyOrder(0L, 5L, 0L, 0L);
    }

    @Test
    void optimizePacksEachSchemaUpToTheTargetAndEncodesNothing() {
        table.set("file.target-size=10MB");
        for (int file = 0; file < 12; file++) {
            table.compressed(150_000, TrimReason.BULKLOAD, file % 2 == 0 ? "a" : "b");
        }
        assertThat(table.run(Goal.OPTIMIZE).steps())
                .extracting(Step::rowsEncoded)
                .containsExactly(0L, 0L, 0L, 0L);
        assertThat(table.files).extracting(DataFile::size).containsOnly(9_000_000L);
    }

    @Test
    void optimizeJoinsAnotherEnginesSmallFiles() {
        IntStream.range(0, 50).forEach(file -> table.foreign(file < 5 ? 200_000 : 10));
        table.run(Goal.OPTIMIZE);
        assertThat(table.files).extracting(DataFile::rows).containsExactlyInAnyOrder(450L, 1_000_000L);
    }

    @Test
    void aRebuildCommitsInPiecesAndLeavesOneRemnant() {
        IntStream.range(0, 100).forEach(file -> table.foreign(300_000));
        table.delta(5);
        assertThat(table.run(Goal.REBUILD).steps()).hasSizeGreaterThan(3);
        assertThat(table.rowgroups(COMPRESSED))
                .hasSize(29)
                .allMatch(rowgroup -> rowgroup.transition() == Transition.INDEX_BUILD)
                .filteredOn(rowgroup -> rowgroup.totalRows() != FULL)
                .extracting(Rowgroup::trimReason)
                .containsExactly(TrimReason.RESIDUAL_ROW_GROUP);
    }
}
