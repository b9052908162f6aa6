package io.alluvium.internal.compaction;

import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.rewrite.RewriterPool;
import io.alluvium.internal.compaction.rewrite.StepRunner;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.Clustering;
import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.skipping.Pruner;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusteringTest {
    private static final int ROWGROUP = 100;
    private static final String SITE = "https://shop.example/catalogue/products/";
    private static final StructType SCHEMA = StructType.of(
            Field.nullable("id", LONG),
            Field.nullable("x", LONG),
            Field.nullable("y", LONG),
            Field.nullable("skewed", DOUBLE),
            Field.nullable("page", StructType.of(Field.nullable("url", STRING))));

    private final Random random = new Random(11);
    private final List<List<Object>> rows = new ArrayList<>();
    private Table table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = Tables.create(folder, SCHEMA, "rowgroup.max-rows=" + ROWGROUP, "rowgroup.bulk-min-rows=50");
    }

    @ParameterizedTest
    @CsvSource({"x, y", "skewed, page.url"})
    void of64ZorderedRowgroupsAPointFilterOnEitherColumnReadsAtMostAThird(String first, String second)
            throws Exception {
        append(64 * ROWGROUP);
        assertThat(shareRead(first)).isGreaterThan(0.9);

        zorder(first, second);

        assertThat(RowgroupDirectory.of(table.snapshot()).rowgroups()).hasSize(64);
        assertThat(shareRead(first)).isLessThan(1 / 3.0);
        assertThat(shareRead(second)).isLessThan(1 / 3.0);
        assertRows();
    }

    @Test
    void aSecondRunDoesNothingUntilRowsArriveOrTheColumnsChange() throws Exception {
        append(3 * ROWGROUP + 7);
        assertThat(zorder("x", "y").steps()).isOne();
        assertThat(zorder("X", " y").steps()).isZero();
        append(3);
        assertThat(zorder("x", "y").rowsEncoded()).isEqualTo(rows.size());
        assertThat(zorder("y", "id").steps()).isOne();
        assertRows();
    }

    @Test
    void moreRowsThanFitInMemoryAreSortedIntoFullRowgroups() throws Exception {
        append(64 * ROWGROUP);
        new Compactor(table, new RewriterPool(new MemoryBudget(128 << 10)), Listener.SILENT)
                .run(
                        Request.zorder(Clustering.zorder(List.of("x"), table.snapshot()), PartitionFilter.ALL),
                        Limits.NONE);

        assertThat(RowgroupDirectory.of(table.snapshot()).rowgroups()).hasSize(64);
        assertThat(Tables.read(table.snapshot()).stream()
                        .map(row -> (Long) row.get(1))
                        .toList())
                .isSorted();
        assertRows();
    }

    @Test
    void theJobClustersRowsAsTheyArriveAndLeavesThemWhenTheColumnsChange() throws Exception {
        Tables.set(table, "cluster-by=x,y");
        long encoded = 0;
        for (int commit = 0; commit < 32; commit++) {
            append(2 * ROWGROUP);
            encoded += run(Goal.COMPACT).rowsEncoded();
        }
        assertThat(encoded).isLessThan(4L * rows.size());
        assertThat(shareRead("x")).isLessThan(0.4);
        assertThat(shareRead("y")).isLessThan(0.4);

        List<DataFile> old = table.snapshot().files();
        Tables.set(table, "cluster-by=skewed");
        append(8 * ROWGROUP);
        assertThat(run(Goal.COMPACT).rowsEncoded()).isEqualTo(8 * ROWGROUP);
        assertThat(table.snapshot().files()).containsAll(old);

        run(Goal.REBUILD);
        assertThat(shareRead("skewed")).isLessThan(0.15);
        assertRows();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deletingPurgingMergingAndRebuildingKeepTheClustering(boolean deletionVectors) throws Exception {
        Tables.set(table, "delta.enableDeletionVectors=" + deletionVectors, "row-reordering=on");
        append(64 * ROWGROUP);
        zorder("x", "y");
        double before = shareRead("x");

        delete(0, 8 * ROWGROUP);
        run(Goal.COMPACT);
        assertThat(table.snapshot().files()).allMatch(file -> file.deletedRows() < file.rows() / 10);
        assertThat(RowgroupDirectory.of(table.snapshot()).rowgroups()).hasSize(64);
        assertThat(shareRead("x")).isLessThan(before * 1.05);

        delete(8 * ROWGROUP, 32 * ROWGROUP);
        run(Goal.COMPACT);
        assertThat(RowgroupDirectory.of(table.snapshot()).rowgroups()).hasSize(32);
        run(Goal.REBUILD);
        assertThat(shareRead("x")).isLessThan(0.4);
        assertThat(zorder("x", "y").steps()).isZero();
        assertRows();
    }

    @Test
    void clusteredFilesAreNotPacked() throws Exception {
        Tables.set(table, "file.target-size=1KB");
        append(8 * ROWGROUP);
        zorder("x", "y");
        Tables.set(table, "file.target-size=128MB");

        assertThat(run(Goal.OPTIMIZE).steps() + run(Goal.COMPACT).steps()).isZero();
        assertThat(table.snapshot().files()).hasSize(8);
    }

    @Test
    void clusteringColumnsGetStatisticsWhateverTheSettingsSay() throws Exception {
        Tables.set(table, "stats-columns=id", "cluster-by=y");
        append(ROWGROUP);
        zorder("x", "page.url");

        assertThat(table.snapshot().files().get(0).statistics())
                .contains("\"x\"", "\"y\"", "\"url\"")
                .doesNotContain("skewed");
        assertThat(table.snapshot().files().get(0).tags().get("alluvium.cube")).matches("1,\\w+,ZORDER,x,page.url");
    }

    @Test
    void aLongSortIsNotLostToAJobThatCompressesTheDeltastoreMeanwhile() throws Exception {
        append(8 * ROWGROUP + 20);
        AtomicInteger steps = new AtomicInteger();
        StepRunner beside = Fixture.interleaving(new RewriterPool(MemoryBudget.PROCESS), () -> {
            if (steps.incrementAndGet() > 1) {
                append(20);
                assertThatCode(() -> run(Goal.COMPRESS_ALL)).doesNotThrowAnyException();
            }
        });

        Summary summary = new Compactor(table, beside, Listener.SILENT)
                .run(
                        Request.zorder(Clustering.zorder(List.of("x", "y"), table.snapshot()), PartitionFilter.ALL),
                        Limits.NONE);

        assertThat(summary.steps()).isEqualTo(2).isEqualTo(steps.get());
        assertRows();
    }

    @Test
    void aCubeOfANewerVersionIsRefused() {
        assertThatThrownBy(() -> Cube.of(Map.of("alluvium.cube", "2,anything")))
                .hasMessageContainingAll("alluvium.cube=2,anything", "Upgrade Alluvium.");
    }

    private void append(int count) {
        StructVector batch = new StructVector(SCHEMA);
        for (int row = 0; row < count; row++) {
            Values.append(
                    batch,
                    Arrays.asList(
                            (long) rows.size() + row,
                            random.nextLong(1_000_000),
                            random.nextLong(),
                            random.nextInt(20) == 0 ? null : Math.exp(8 * random.nextGaussian()),
                            List.of(SITE + random.nextInt(100_000))));
        }
        rows.addAll(Rows.toList(batch));
        Tables.append(table, batch);
    }

    private void delete(long from, long to) {
        Tables.delete(table, "id >= " + from + " AND id < " + to);
        rows.removeIf(row -> (Long) row.get(0) >= from && (Long) row.get(0) < to);
    }

    private Summary run(Goal goal) throws InterruptedException {
        Summary summary = new Compactor(table).run(goal);
        assertThat(summary.failures()).isEmpty();
        return summary;
    }

    private Summary zorder(String... columns) throws InterruptedException {
        Summary summary = new Compactor(table)
                .run(
                        Request.zorder(Clustering.zorder(List.of(columns), table.snapshot()), PartitionFilter.ALL),
                        Limits.NONE);
        assertThat(summary.failures()).isEmpty();
        return summary;
    }

    private void assertRows() {
        List<List<Object>> stored = Tables.read(table.snapshot());
        stored.sort(Comparator.comparing(row -> (Long) row.get(0)));
        assertThat(stored).isEqualTo(rows);
    }

    /** The share of the rowgroups whose bounds admit a value of the column, on average over random ones. */
    private double shareRead(String column) throws IOException {
        Function<List<Object>, Object> value = row ->
                column.equals("page.url") ? "'" + ((List<?>) row.get(4)).get(0) + "'" : row.get(SCHEMA.indexOf(column));
        List<Pruner> filters = random.ints(100, 0, rows.size())
                .mapToObj(row -> value.apply(rows.get(row)))
                .map(sought -> RowFilter.parse(column + (sought == null ? " IS NULL" : " = " + sought), SCHEMA))
                .map(Pruner::of)
                .toList();
        long read = 0;
        long asked = 0;
        for (DataFile file : table.snapshot().files()) {
            try (RowgroupFileReader reader = TableReader.openFile(table.snapshot(), file)) {
                for (int rowgroup = 0; rowgroup < reader.rowgroupCount(); rowgroup++) {
                    for (Pruner filter : filters) {
                        read += filter.skips(file, reader, rowgroup).isEmpty() ? 1 : 0;
                    }
                    asked += filters.size();
                }
            }
        }
        assertThat(read).isGreaterThanOrEqualTo(filters.size());
        return (double) read / asked;
    }
}
