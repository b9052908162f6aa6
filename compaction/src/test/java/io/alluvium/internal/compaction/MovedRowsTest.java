package io.alluvium.internal.compaction;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.testing.Visits;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.rewrite.RewriterPool;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.rowgroups.Clustering;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;

/** Rewrites that move rows, while other writers delete and replace them. */
class MovedRowsTest {
    private final KeyedMerger merger = new KeyedMerger();
    private final Map<Object, List<Object>> expected = new HashMap<>();
    private Path folder;
    private Table table;

    @BeforeTry
    void createFolder() throws IOException {
        folder = Files.createTempDirectory("moved-rows");
        expected.clear();
    }

    @AfterTry
    void deleteFolder() throws IOException {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    @Property(seed = "17", tries = 4, shrinking = ShrinkingMode.OFF)
    void aRowThatIsDeletedOrReplacedDuringARewriteStaysSo(@ForAll long seed) throws InterruptedException {
        Random random = new Random(seed);
        table = Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(Visits.SCHEMA)
                        .withPrimaryKey(new PrimaryKey(List.of("id"), null))
                        .withSettings(Tables.settings("rowgroup.max-rows=300", "rowgroup.bulk-min-rows=150")));
        for (int round = 0; round < 6; round++) {
            Tables.set(
                    table,
                    "row-reordering=" + (random.nextInt(4) == 0 ? "off" : "on"),
                    "cluster-by=" + List.of("", "", "price", "city,price").get(random.nextInt(4)));
            upsert(random, 1 + random.nextInt(900));
            AtomicInteger changes = new AtomicInteger(2);
            Compactor compactor = compactor(
                    random.nextBoolean()
                            ? new RewriterPool(MemoryBudget.PROCESS)
                            : new RewriterPool(new MemoryBudget(128 << 10)),
                    () -> {
                        if (changes.getAndDecrement() > 0) {
                            upsert(random, 1 + random.nextInt(30));
                            delete(random.nextInt(100));
                        }
                    });
            Summary summary = random.nextInt(3) == 0
                    ? compactor.run(Request.zorder(order(), PartitionFilter.ALL), Limits.NONE)
                    : compactor.run(List.of(Goal.values()).get(random.nextInt(Goal.values().length)));
            assertThat(summary.failures()).isEmpty();
            assertRows();
        }
    }

    @Example
    void aSortCommitsAlthoughItsInputGainsDeletes() throws InterruptedException {
        createUnkeyed("delta.enableDeletionVectors=true");
        AtomicInteger attempts = new AtomicInteger();

        compactor(new RewriterPool(MemoryBudget.PROCESS), () -> delete(attempts.incrementAndGet()))
                .run(Request.zorder(order(), PartitionFilter.ALL), Limits.NONE);

        assertThat(attempts).hasValue(1);
        assertRows();
    }

    @Example
    void aSortIsDoneAgainIfTheTableGetsItsFirstDeletionVectorsMeanwhile() throws InterruptedException {
        createUnkeyed();
        AtomicInteger attempts = new AtomicInteger();

        compactor(new RewriterPool(MemoryBudget.PROCESS), () -> {
                    Tables.set(table, "delta.enableDeletionVectors=true");
                    delete(attempts.incrementAndGet());
                })
                .run(Request.zorder(order(), PartitionFilter.ALL), Limits.NONE);

        assertThat(attempts).hasValue(2);
        assertRows();
    }

    @Example
    void deletesFollowSortedRowsInAMappedTableWhoseColumnsAreNamedAsThoseOfTheMappingIndex()
            throws InterruptedException {
        StructType schema =
                StructType.of(Field.nullable("from", PrimitiveType.LONG), Field.nullable("to", PrimitiveType.LONG));
        table = Tables.create(folder, schema, "delta.columnMapping.mode=id", "delta.enableDeletionVectors=true");
        Tables.append(table, Rows.of(schema, List.of(3L, 30L), List.of(2L, 20L), List.of(1L, 10L)));

        compactor(new RewriterPool(MemoryBudget.PROCESS), () -> Tables.delete(table, "`from` = 3"))
                .run(
                        Request.zorder(Clustering.zorder(List.of("from"), table.snapshot()), PartitionFilter.ALL),
                        Limits.NONE);

        assertThat(Tables.read(table.snapshot())).containsExactly(List.of(1L, 10L), List.of(2L, 20L));
    }

    private void createUnkeyed(String... settings) {
        table = Tables.create(folder, Visits.SCHEMA, settings);
        Tables.append(table, Visits.of(0, 3000));
        Tables.read(table.snapshot()).forEach(row -> expected.put(row.get(0), row));
    }

    private Clustering order() {
        return Clustering.zorder(List.of("region", "price"), table.snapshot());
    }

    private Compactor compactor(RewriterPool rewriters, Runnable meanwhile) {
        return new Compactor(table, Fixture.interleaving(rewriters, meanwhile), Listener.SILENT);
    }

    private void upsert(Random random, int count) {
        StructVector rows = new StructVector(Visits.SCHEMA);
        for (int index = 0; index < count; index++) {
            List<Object> row = new ArrayList<>(Visits.row(random.nextLong()));
            row.set(0, random.nextLong(2000));
            expected.put(row.get(0), row);
            Values.append(rows, row);
        }
        KeyedTables.upsert(table, merger, rows);
    }

    private void delete(int price) {
        Tables.delete(table, "price = " + price);
        expected.values().removeIf(row -> row.get(4).equals(price));
    }

    private void assertRows() {
        assertThat(Tables.read(table.snapshot()).stream().collect(toMap(row -> row.get(0), row -> row)))
                .isEqualTo(expected);
        assertThat(folder).isDirectoryNotContaining("glob:**/mapping-*");
    }
}
