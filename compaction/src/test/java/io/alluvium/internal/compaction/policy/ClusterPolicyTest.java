package io.alluvium.internal.compaction.policy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ClusterPolicyTest {
    @Example
    void aRowIsSortedFourTimesOnItsWayIntoAFullCubeAndThenNeverAgain() {
        Model table = new Model("cluster-by=a,b", "rowgroup.max-rows=1000");
        long encoded = 0;
        for (int rowgroup = 0; rowgroup < 192; rowgroup++) {
            table.compressed(1000);
            encoded += encoded(table.run(Goal.COMPACT));
            assertThat(cubes(table).stream().filter(rows -> rows < 64_000)).hasSizeLessThan(10);
        }
        assertThat(encoded).isLessThanOrEqualTo(4 * table.liveRows());
        assertThat(cubes(table)).hasSize(3).containsOnly(64_000L);
    }

    @Example
    void smallArrivalsAreNotSortedMoreOftenThanTheLogarithmOfTheirNumber() {
        Model table = new Model("cluster-by=a", "rowgroup.max-rows=1000");
        long encoded = 0;
        for (int commit = 0; commit < 400; commit++) {
            table.compressed(130);
            encoded += encoded(table.run(Goal.COMPACT));
        }
        assertThat(encoded).isLessThan(7 * table.liveRows());
        assertThat(table.rows(RowgroupState.COMPRESSED)).hasSizeLessThan(58);
    }

    @Example
    void aBacklogIsSortedOneCubeToAStep() {
        Model table = new Model("cluster-by=a,b", "rowgroup.max-rows=1000");
        for (int rowgroup = 0; rowgroup < 150; rowgroup++) {
            table.compressed(1000);
        }
        assertThat(table.run(Goal.COMPACT).steps())
                .extracting(Step::liveRows)
                .containsExactly(64_000L, 64_000L, 22_000L);
    }

    @Example
    void aMoveSortsTheRowsThatItCompresses() {
        Model table = new Model("cluster-by=a", "rowgroup.max-rows=1000");
        table.delta(1000);
        assertThat(table.run(Goal.COMPACT).steps())
                .extracting(Step::reason)
                .containsExactly("1 closed rowgroup past compression-delay=0s, in the order of a");
    }

    @Property(tries = 40, seed = "41")
    void whateverHappenedASecondRunFindsNothingToDo(@ForAll long seed) {
        Random random = new Random(seed);
        Model table = new Model("rowgroup.max-rows=50", "rowgroup.bulk-min-rows=15", "file.target-size=4KB");
        for (int event = 0; event < 60; event++) {
            switch (random.nextInt(8)) {
                case 0, 1 -> table.compressed(1 + random.nextInt(50));
                case 2 -> table.foreign(random.nextInt(1000));
                case 3 -> table.delta(1 + random.nextInt(80));
                case 4 -> PolicyPropertiesTest.deleteSome(table, random);
                case 5 -> table.set("cluster-by=" + List.of("", "a", "a,b").get(random.nextInt(3)));
                default -> {
                    Goal goal = List.of(Goal.values()).get(random.nextInt(Goal.values().length));
                    long rows = table.liveRows();
                    PolicyPropertiesTest.assertIndependentAndComplete(table.round(goal));
                    table.run(goal);
                    assertThat(table.liveRows()).isEqualTo(rows);
                    assertThat(table.run(goal.rebuilds() ? Goal.TIDY_DELTASTORE : goal)
                                    .steps())
                            .isEmpty();
                }
            }
        }
    }

    private static long encoded(Plan plan) {
        return plan.steps().stream().mapToLong(Step::rowsEncoded).sum();
    }

    /** The rows of each. */
    private static Collection<Long> cubes(Model table) {
        return table.files.stream()
                .collect(groupingBy(file -> Cube.of(file).orElseThrow(), summingLong(DataFile::liveRows)))
                .values();
    }
}
