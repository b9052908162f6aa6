package io.alluvium.internal.compaction.policy;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.FileTags.Deltastore;
import io.alluvium.internal.table.rowgroups.RowgroupState;
import io.alluvium.internal.table.settings.Settings;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.roaringbitmap.RoaringBitmap;

class PolicyPropertiesTest {
    @Property(tries = 50, seed = "31")
    void randomHistoriesKeepEveryPromise(@ForAll long seed) {
        Random random = new Random(seed);
        Model table = new Model("rowgroup.max-rows=" + (20 + random.nextInt(200)), "rowgroup.bulk-min-rows=15");
        for (int event = 0; event < 80; event++) {
            table.advance(random.nextInt(120) + "s");
            switch (random.nextInt(12)) {
                case 0 -> table.compressed(1 + random.nextInt(table.maxRows()));
                case 1 -> table.foreign(random.nextInt(table.maxRows()));
                case 2 -> deleteSome(table, random);
                case 3 -> changeSettings(table, random);
                case 4 -> check(table, List.of(Goal.values()).get(random.nextInt(Goal.values().length)));
                case 5, 6 -> check(table, Goal.COMPACT);
                default -> table.delta(1 + random.nextInt(random.nextInt(10) == 0 ? 3 * table.maxRows() : 12));
            }
        }
    }

    private static void check(Model table, Goal goal) {
        long rows = table.liveRows();
        assertIndependentAndComplete(table.round(goal));
        Plan plan = table.run(goal);
        assertThat(table.liveRows()).isEqualTo(rows);
        assertThat(table.rows(RowgroupState.COMPRESSED)).allMatch(count -> count <= table.maxRows());
        if (!goal.rebuilds()) {
            assertThat(table.run(goal).steps()).as("a second run").isEmpty();
        }
        if (!goal.rebuilds() && !goal.reorganizes()) {
            assertDelayHonoured(table, plan);
            int limit = Math.max(2, table.settings().get(Settings.DELTASTORE_MAX_FILES));
            assertThat(table.rowgroups(RowgroupState.OPEN))
                    .allMatch(open -> open.files().size() <= limit);
        }
        if (goal == Goal.COMPRESS_ALL || goal.rebuilds()) {
            assertThat(table.deltaFiles()).isZero();
            assertThat(table.rows(RowgroupState.COMPRESSED).stream().filter(count -> count < table.maxRows()))
                    .hasSizeLessThan(2);
        }
    }

    static void assertIndependentAndComplete(Plan round) {
        assertThat(round.steps().stream().flatMap(step -> step.inputs().stream()))
                .doesNotHaveDuplicates();
        for (Step step : round.steps()) {
            for (DataFile input : step.inputs()) {
                RoaringBitmap covered = new RoaringBitmap();
                step.targets().stream()
                        .flatMap(target -> target.slices().stream())
                        .filter(slice -> slice.file().equals(input))
                        .forEach(slice -> covered.flip(slice.fromRow(), slice.toRow()));
                assertThat(covered.getLongCardinality()).isEqualTo(input.rows());
            }
        }
    }

    private static void assertDelayHonoured(Model table, Plan plan) {
        long latest = table.now
                .minus(table.settings().get(Settings.COMPRESSION_DELAY))
                .toEpochMilli();
        assertThat(plan.steps().stream()
                        .filter(step -> List.of(DeltastoreRule.MOVE, DeltastoreRule.FLUSH)
                                .contains(step.kind()))
                        .flatMap(step -> step.inputs().stream()))
                .filteredOn(file ->
                        FileTags.of(file).map(Deltastore.class::isInstance).orElse(file.rows() < 15))
                .allMatch(file -> Deltastore.of(file).lastArrival() <= latest);
    }

    static void deleteSome(Model table, Random random) {
        if (!table.files.isEmpty()) {
            int index = random.nextInt(table.files.size());
            long from = random.nextLong(table.files.get(index).rows() + 1);
            table.delete(
                    index, from, random.nextLong(from, table.files.get(index).rows() + 1));
        }
    }

    private static void changeSettings(Model table, Random random) {
        table.set(
                "compression-delay=" + random.nextInt(3) * 5 + "min",
                "open-rowgroup.max-idle=" + random.nextInt(20) + "min",
                "deltastore.max-files=" + (1 + random.nextInt(6)),
                "merge.deleted-percent=" + (1 + random.nextInt(100)),
                "file.target-size=" + (1 + random.nextInt(40)) + "KB");
    }
}
