package io.alluvium.internal.table;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.changes.ChangeFeed;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.Clustering;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.skipping.Pruner;
import io.alluvium.internal.table.testing.KernelReader;
import io.alluvium.internal.table.testing.KeyedTables;
import io.alluvium.internal.table.testing.OtherEngine;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What names a column follows it when another engine renames it. */
class ForeignRenameTest {
    private static final StructType ORDERS = StructType.of(
            nullable("id", LONG), nullable("seq", LONG), nullable("region", STRING), nullable("ts", TIMESTAMP));

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    void aKeyedTableGoesOnAfterItsKeySequenceAndPartitionsAreRenamed(String mode) throws IOException {
        Table table = orders(mode, new PrimaryKey(List.of("id"), "seq"));
        KeyedMerger merger = new KeyedMerger();
        KeyedTables.upsert(table, merger, Rows.of(ORDERS, order(1, 50, "eu"), order(2, 50, "eu")));
        swap(table, "id", "seq");
        OtherEngine.rename(table, "region", "area");
        OtherEngine.rename(table, "ts", "time");
        OtherEngine.rename(table, "ts_day", "day");
        TableSnapshot renamed = table.snapshot();
        StructType rows = renamed.partitioning().sourceSchema(renamed.schema()).withoutIds();

        TableSnapshot after = KeyedTables.upsert(table, merger, Rows.of(rows, order(1, 60, "us"), order(2, 40, "us")));

        assertThat(after.primaryKey()).isEqualTo(new PrimaryKey(List.of("seq"), "id"));
        assertThat(after.partitioning()).hasToString("area,day(time)");
        assertThat(KernelReader.read(folder))
                .containsExactlyInAnyOrder(
                        List.of(1L, 60L, "us", Instant.EPOCH, LocalDate.EPOCH),
                        List.of(2L, 50L, "eu", Instant.EPOCH, LocalDate.EPOCH))
                .containsExactlyInAnyOrderElementsOf(Tables.read(after));
        assertThat(after.files())
                .extracting(
                        file -> file.partition() + " in " + Path.of(file.path()).getParent())
                .containsExactlyInAnyOrder(
                        "area=eu/day=1970-01-01 in region=eu/ts_day=1970-01-01",
                        "area=us/day=1970-01-01 in region=us/ts_day=1970-01-01");
        List<List<Object>> changes = new ArrayList<>();
        try (ChangeFeed feed = ChangeFeed.open(table, after.version(), after.version())) {
            for (StructVector batch = feed.next(); batch != null; batch = feed.next()) {
                Rows.toList(batch).forEach(row -> changes.add(List.of(row.get(0), row.get(1), row.get(2), row.get(5))));
            }
        }
        assertThat(changes)
                .containsExactlyInAnyOrder(
                        List.of(1L, 50L, "eu", "update_preimage"), List.of(1L, 60L, "us", "update_postimage"));
    }

    @Test
    void filesAreSkippedByTheStatisticsOfTheColumnAndNotOfItsName() {
        Table table = orders("name", PrimaryKey.NONE);
        DataFile file = Tables.append(table, Rows.of(ORDERS, order(1, 50, "eu")))
                .files()
                .get(0);
        swap(table, "id", "seq");
        OtherEngine.rename(table, "region", "area");

        assertThat(pruner(table, "seq = 1 AND id = 50 AND area = 'eu'").matchesAll(file))
                .isTrue();
        assertThat(pruner(table, "id = 1").skips(file)).contains(Pruner.Level.FILE_STATISTICS);
        assertThat(pruner(table, "area = 'us'").skips(file)).contains(Pruner.Level.PARTITION);
        assertThat(TableReader.candidates(table.snapshot(), file, pruner(table, "id = 1")))
                .isEmpty();
        assertThat(TableReader.candidates(table.snapshot(), file, pruner(table, "seq = 1")))
                .hasSize(1);

        OtherEngine.drop(table, "seq");
        OtherEngine.add(table, "seq", "long");
        assertThat(Tables.delete(table, "seq = 1")).isZero();
        assertThat(Tables.delete(table, "seq IS NULL")).isOne();
    }

    @Test
    void settingsFollowTheirColumnsAndClusteredFilesStayClustered() throws IOException {
        StructType nested = StructType.of(nullable("id", LONG), nullable("at", StructType.of(nullable("zip", LONG))));
        Table table = Tables.create(folder, nested, "delta.columnMapping.mode=name");
        OtherEngine.add(table, "at.city", "string");
        Tables.set(table, "cluster-by=at.city,id", "bloom-columns=at.city", "delta.dataSkippingNumIndexedCols=0");
        Clustering before = Clustering.of(table.snapshot()).orElseThrow();
        OtherEngine.rename(table, "at.city", "town");
        OtherEngine.rename(table, "at", "home");
        Tables.set(table, "compression=archive");

        TableSnapshot after =
                Tables.append(table, Rows.of(table.snapshot().schema(), List.of(1L, List.of(150L, "Oslo"))));

        assertThat(after.settings().text(Settings.CLUSTER_BY)).isEqualTo("home.town,id");
        assertThat(Clustering.of(after).orElseThrow()).isEqualTo(before).hasToString("Hilbert order of home.town, id");
        String stored =
                "at." + after.schema().physicalPath(List.of("home", "town")).get(1);
        assertThat(after.state().metadata().properties())
                .containsEntry("alluvium.cluster-by", stored + ",id")
                .containsEntry("alluvium.bloom-columns", stored);
        assertThat(before.keys(after.schema())).hasToString("[home.town, id]");
        DataFile file = after.files().get(0);
        assertThat(pruner(table, "home.town = 'Rome'").skips(file)).contains(Pruner.Level.FILE_STATISTICS);
        assertThat(pruner(table, "home.zip = 1").skips(file)).isEmpty();
        try (RowgroupFileReader reader = TableReader.openFile(after, file)) {
            assertThat(reader.bloomFilter(0, List.of("home", "town"), STRING)).isPresent();
        }
    }

    @Test
    void aSettingCanMoveToANewColumnThatHasAnotherOnesPhysicalName() {
        Table table = Tables.create(folder, Tables.IDS, "delta.columnMapping.mode=name", "cluster-by=id");
        OtherEngine.rename(table, "id", "former");
        OtherEngine.add(table, "id", "long");

        Tables.set(table, "cluster-by=id");

        assertThat(table.snapshot().settings().text(Settings.CLUSTER_BY)).isEqualTo("id");
    }

    @Test
    void newRowsAreRefusedUntilADroppedSourceOfAPartitionIsAddedAgain() {
        Table table = orders("name", PrimaryKey.NONE);
        StructVector rows = Rows.of(ORDERS, order(1, 1, "eu"));
        OtherEngine.drop(table, "ts");

        assertThatThrownBy(() -> Tables.append(table, rows))
                .hasMessageContainingAll(
                        "ts_day is derived from the column ts, which has been dropped", "Add a column ts");

        OtherEngine.add(table, "ts", "timestamp");
        assertThat(Tables.append(table, rows).files().get(0).partition()).hasToString("region=eu/ts_day=1970-01-01");
    }

    @Test
    void upsertsAreRefusedOnceTheKeyIsDropped() {
        Table table = orders("name", new PrimaryKey(List.of("id"), null));
        OtherEngine.drop(table, "id");
        StructType rest = ORDERS.filter(field -> !field.name().equals("id"));

        assertThatThrownBy(() ->
                        KeyedTables.upsert(table, new KeyedMerger(), Rows.of(rest, List.of(1L, "eu", Instant.EPOCH))))
                .hasMessageContaining("primary key needs the column id");
    }

    private Table orders(String mode, PrimaryKey key) {
        return Tables.create(
                TableLocation.of(folder),
                new TableDefinition(
                        ORDERS,
                        Partitioning.parse("region,day(ts)"),
                        key,
                        Tables.settings("delta.columnMapping.mode=" + mode, "delta.enableChangeDataFeed=true")));
    }

    private static List<Object> order(long id, long sequence, String region) {
        return List.of(id, sequence, region, Instant.EPOCH);
    }

    private static void swap(Table table, String one, String other) {
        OtherEngine.rename(table, one, "swapped");
        OtherEngine.rename(table, other, one);
        OtherEngine.rename(table, "swapped", other);
    }

    private static Pruner pruner(Table table, String predicate) {
        return Pruner.of(RowFilter.parse(predicate, table.snapshot().schema()));
    }
}
