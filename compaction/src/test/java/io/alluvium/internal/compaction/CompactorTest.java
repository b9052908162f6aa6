package io.alluvium.internal.compaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.testing.RandomRows;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.testing.StockReader;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.rewrite.RewriterPool;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CompactorTest {
    @TempDir
    Path folder;

    @Test
    void trickleEndsInFullRowgroupsThatKeepTheRowsInOrder() throws IOException {
        Fixture table = new Fixture(folder, "rowgroup.max-rows=100", "deltastore.max-files=3", "file.target-size=1KB");
        for (int commit = 0; commit < 35; commit++) {
            table.append(7);
            table.run(Goal.COMPACT);
            assertThat(Iterables.getLast(table.rowgroups()).files()).hasSizeLessThanOrEqualTo(3);
        }
        assertThat(table.rowgroupRows()).containsExactly(100L, 100L, 45L);
        Path first = folder.resolve(table.rowgroups().get(0).files().get(0).id());
        assertThat(StockReader.read(first).subList(0, 100)).isEqualTo(Rows.toList(Tables.ids(0, 100)));
        table.assertRows();
        assertThat(table.run(Goal.COMPACT).steps()).isZero();
    }

    @Test
    void reorganizeRecutsRowgroupsOfTheRealSize() {
        Fixture table = new Fixture(folder);
        table.append(600_000, 600_000);
        assertThat(table.run(Goal.REORGANIZE).rowsEncoded()).isEqualTo(1_200_000);
        assertThat(table.rowgroups())
                .extracting(Rowgroup::totalRows, Rowgroup::trimReason, Rowgroup::transition)
                .containsExactly(
                        tuple(1_048_576L, TrimReason.NO_TRIM, Transition.MERGE),
                        tuple(151_424L, TrimReason.REORG, Transition.MERGE));
        assertThat(table.table
                        .entry(table.table.snapshot().version())
                        .orElseThrow()
                        .dataChange())
                .isFalse();
    }

    @ParameterizedTest
    @EnumSource(Goal.class)
    void everyTypeSurvivesEveryGoalAsStockParquetReadsIt(Goal goal) throws Exception {
        Random random = new Random(goal.name().hashCode());
        Table table = Tables.create(
                folder,
                RandomRows.ALL_TYPES,
                "rowgroup.max-rows=60",
                "rowgroup.bulk-min-rows=20",
                "deltastore.max-files=2");
        List<List<Object>> rows = new ArrayList<>();
        for (int count : new int[] {25, 19, 30, 19, 19, 19, 1, 1, 1, 60, 60}) {
            StructVector batch = RandomRows.rows(random, table.snapshot().schema(), count);
            rows.addAll(Rows.toList(batch));
            Tables.append(table, batch);
        }
        List<Step> forecast =
                new Request(goal, PartitionFilter.ALL).preview(table.snapshot()).steps();
        assertThat(new Compactor(table).run(goal))
                .extracting(Summary::steps, Summary::failures)
                .containsExactly(forecast.size(), List.of());
        List<List<Object>> found = new ArrayList<>();
        for (DataFile file : table.snapshot().files()) {
            found.addAll(StockReader.read(folder.resolve(file.id())));
        }
        assertThat(HashMultiset.create(found)).isEqualTo(HashMultiset.create(rows));
    }

    @Test
    void filesOfAnOlderSchemaAreMergedButNotPackedWithNewerOnes() {
        Fixture table = new Fixture(folder, "rowgroup.bulk-min-rows=1");
        table.append(1, 1);
        StructType wider = StructType.of(Tables.IDS.field(0), Field.nullable("name", PrimitiveType.STRING));
        Tables.append(table.table, Rows.of(wider, List.of(2L, "two")));
        table.run(Goal.OPTIMIZE);
        assertThat(table.table.snapshot().files()).hasSize(2);
        table.run(Goal.REORGANIZE);
        assertThat(table.rowgroupRows()).containsExactly(3L);
        assertThat(Tables.read(table.table.snapshot()))
                .containsExactlyInAnyOrder(Arrays.asList(0L, null), Arrays.asList(1L, null), List.of(2L, "two"));
    }

    @Test
    void onlyTheChosenPartitionsAreRewrittenAndTheyShareAVersion() throws Exception {
        StructType schema = StructType.of(Tables.IDS.field(0), Field.nullable("month", PrimitiveType.INTEGER));
        Table table = Tables.create(
                TableLocation.of(folder), TableDefinition.of(schema).withPartitioning(Partitioning.parse("month")));
        Tables.append(table, Rows.of(schema, List.of(1L, 3), List.of(2L, 4), Arrays.asList(3L, null)));
        PartitionFilter filter = PartitionFilter.parse(List.of("Month=03", "month=null"), table.snapshot());
        new Compactor(table).run(new Request(Goal.COMPRESS_ALL, filter), Limits.NONE);
        assertThat(RowgroupDirectory.of(table.snapshot()).rowgroups())
                .extracting(rowgroup -> rowgroup.partition() + " " + rowgroup.state())
                .containsExactly("month=3 COMPRESSED", "month=4 OPEN", "month=null COMPRESSED");
        assertThatThrownBy(() -> PartitionFilter.parse(List.of("day=1"), table.snapshot()))
                .isInstanceOf(UsageException.class)
                .hasMessageEndingWith("is partitioned by month.");
        assertThatThrownBy(() -> PartitionFilter.parse(List.of("month=May"), table.snapshot()))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("'May' is not a valid integer");
    }

    @Test
    void tooLittleMemoryTrimsRowgroupsAndTheRunStillEnds() throws Exception {
        Fixture table = new Fixture(folder, "rowgroup.bulk-min-rows=1");
        table.append(30_000, 30_000, 30_000);
        Compactor compactor = new Compactor(table.table, new RewriterPool(new MemoryBudget(400_000)), Listener.SILENT);
        assertThat(compactor.run(Goal.REORGANIZE).steps()).isOne();
        assertThat(table.rowgroups()).extracting(Rowgroup::trimReason).contains(TrimReason.MEMORY_LIMITATION);
        assertThat(compactor.run(Goal.REORGANIZE).steps()).isZero();
        table.assertRows();
    }

    @Test
    void aRunEndsAlthoughRowsKeepArriving() throws Exception {
        Fixture table = new Fixture(folder);
        table.append(5);
        Summary summary = table.run(Goal.COMPRESS_ALL, () -> Tables.append(table.later("1s"), Tables.ids(5, 6)));
        assertThat(summary.complete()).isTrue();
        assertThat(table.rowgroupRows()).containsExactly(5L, 1L);
    }

    @Test
    void aCancelledRunLeavesNothingBehind() throws Exception {
        Fixture table = new Fixture(folder, "rowgroup.max-rows=10", "compression-delay=1d");
        table.append(15, 15);
        List<String> before = table.storedFiles();
        AtomicBoolean cancelled = new AtomicBoolean();
        table.storage.after(Call.CREATE, "rowgroups-", 1, () -> cancelled.set(true));
        Summary summary = new Compactor(table.table)
                .run(new Request(Goal.REBUILD, PartitionFilter.ALL), Limits.until(cancelled::get));
        assertThat(summary).isEqualTo(new Summary(0, 0, List.of(), false));
        assertThat(table.storedFiles()).containsExactlyInAnyOrderElementsOf(before);
    }
}
