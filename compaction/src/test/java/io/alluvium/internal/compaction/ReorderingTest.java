package io.alluvium.internal.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.testing.Visits;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReorderingTest {
    private static final StructVector VISITS = Visits.of(0, 30_000);
    private static final String[] SETTINGS = {"rowgroup.max-rows=20000", "rowgroup.bulk-min-rows=5000"};

    @TempDir
    Path folder;

    @Test
    void ingestLeavesRowsInTheirOrderAndTheJobSortsThemOnce() throws InterruptedException {
        Table table = Tables.create(folder, Visits.SCHEMA, SETTINGS);
        long ingested = Tables.append(table, VISITS).bytes();
        assertThat(isInArrivalOrder(table)).isTrue();
        assertThat(due(table)).containsExactly("reorder");

        new Compactor(table).run(Goal.COMPACT);

        assertThat(table.snapshot().bytes()).isLessThan(ingested * 85 / 100);
        assertThat(RowgroupDirectory.of(table.snapshot()).rowgroups())
                .extracting(Rowgroup::totalRows)
                .containsExactly(20_000L, 10_000L);
        assertThat(new HashSet<>(Tables.read(table.snapshot()))).isEqualTo(new HashSet<>(Rows.toList(VISITS)));
        assertThat(due(table)).isEmpty();
    }

    @Test
    void rowsThatPromiseNothingAreNotWrittenAgain() {
        Table table = Tables.create(folder, Tables.IDS, SETTINGS);
        Tables.append(table, Tables.ids(0, 30_000));
        assertThat(due(table)).isEmpty();
    }

    @Test
    void offKeepsTheOrderEvenOfRowsThatWereMarked() throws InterruptedException {
        Table table = Tables.create(folder, Visits.SCHEMA, SETTINGS);
        Tables.append(table, VISITS);
        Tables.set(table, "row-reordering=off");
        assertThat(due(table)).isEmpty();
        new Compactor(table).run(Goal.REBUILD);
        assertThat(isInArrivalOrder(table)).isTrue();
    }

    @Test
    void aKeyedTableIsReorderedOnlyWithOnAndThenAtIngest() throws InterruptedException {
        Table table = Tables.create(
                TableLocation.of(folder),
                TableDefinition.of(Visits.SCHEMA)
                        .withPrimaryKey(new PrimaryKey(List.of("id"), null))
                        .withSettings(Tables.settings(SETTINGS)));
        KeyedTables.upsert(table, new KeyedMerger(), VISITS);
        assertThat(due(table)).isEmpty();
        new Compactor(table).run(Goal.REBUILD);
        assertThat(isInArrivalOrder(table)).isTrue();

        Tables.set(table, "row-reordering=on");
        KeyedTables.upsert(table, new KeyedMerger(), VISITS);
        assertThat(isInArrivalOrder(table)).isFalse();
        assertThat(table.snapshot().liveRows()).isEqualTo(VISITS.size());
    }

    private static boolean isInArrivalOrder(Table table) {
        return Tables.read(table.snapshot()).equals(Rows.toList(VISITS));
    }

    private static List<String> due(Table table) {
        return new Request(Goal.COMPACT, PartitionFilter.ALL)
                .preview(table.snapshot()).steps().stream()
                        .map(step -> step.kind().label())
                        .toList();
    }
}
