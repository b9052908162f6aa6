package io.alluvium.internal.table.changes;

import static io.alluvium.internal.columnar.type.Field.nullable;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.storage.testing.FaultyStorage.Call.CREATE_IF_ABSENT;
import static io.alluvium.internal.table.testing.Tables.IDS;
import static io.alluvium.internal.table.testing.Tables.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.alluvium.internal.columnar.parquet.DamagedFileException;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.commit.Purge;
import io.alluvium.internal.table.commit.Replace;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.testing.KernelReader;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MatchingRowsTest {
    @TempDir
    Path folder;

    private FaultyStorage faults;
    private Table table;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyAFileThatPartlyMatchesIsOpened(boolean deletionVectors) {
        create("delta.enableDeletionVectors=" + deletionVectors);
        for (long from = 0; from < 9; from += 3) {
            Tables.append(table, ids(from, from + 3));
        }
        String partly = table.snapshot().files().get(1).path();

        List<String> calls = faults.callsDuring(
                () -> assertThat(Tables.delete(table, "id < 5")).isEqualTo(5));

        assertThat(calls).filteredOn(call -> call.startsWith("OPEN")).containsOnly("OPEN " + partly);
        assertThat(KernelReader.read(folder)).extracting(row -> row.get(0)).containsExactlyInAnyOrder(5L, 6L, 7L, 8L);
        assertThat(table.snapshot().files()).hasSize(2);
        assertThat(Tables.delete(table, "id < 5")).isZero();
        assertThat(table.snapshot().version()).isEqualTo(4);
    }

    @Test
    void aRowgroupThatItsStatisticsRuleOutIsNotRead() throws IOException {
        create("delta.enableDeletionVectors=true", "rowgroup.max-rows=1000");
        Path file =
                folder.resolve(Tables.append(table, ids(0, 2000)).files().get(0).storagePath());
        byte[] bytes = Files.readAllBytes(file);
        Arrays.fill(bytes, 4, 40, (byte) -1);
        Files.write(file, bytes);

        assertThat(Tables.delete(table, "id = 1500")).isEqualTo(1);
        assertThatThrownBy(() -> Tables.delete(table, "id = 500")).isInstanceOf(DamagedFileException.class);
        assertThat(RowgroupDirectory.of(table.snapshot()).rowgroups())
                .extracting(Rowgroup::deletedRows)
                .containsExactly(0L, 1L);
    }

    @Test
    void aRewriteIsNotDoneAgainBecauseAStreamKeepsAppending() {
        create();
        Tables.append(table, ids(0, 4));
        faults.before(CREATE_IF_ABSENT, ".json", 3, () -> Tables.append(rival(), ids(9, 10)));

        List<String> calls = faults.callsDuring(() -> Tables.delete(table, "id = 2"));

        assertThat(calls).filteredOn(call -> call.startsWith("CREATE ")).hasSize(1);
        assertThat(Tables.readIds(table)).containsExactly(0L, 1L, 3L, 9L, 9L, 9L);
    }

    @Test
    void twoDeletesOfOneFileBothTakeEffect() {
        create("delta.enableDeletionVectors=true");
        Tables.append(table, ids(0, 4));
        faults.before(CREATE_IF_ABSENT, ".json", 1, () -> Tables.delete(rival(), "id in (1, 2)"));

        assertThat(Tables.delete(table, "id in (2, 3)")).isEqualTo(1);
        assertThat(Tables.readIds(rival())).containsExactly(0L);
    }

    @Test
    void purgingRewritesFilesThatHideAMatchAndAddsNothingToTheFeed() {
        create("delta.enableDeletionVectors=true", "delta.enableChangeDataFeed=true");
        Tables.append(table, ids(0, 3));
        Tables.append(table, ids(3, 6));
        Tables.delete(table, "id in (1, 4)");

        assertThat(new Purge(Tables.matching(table, "id = 1")).commitAll(table)).isEqualTo(1);

        assertThat(table.snapshot().files())
                .extracting(DataFile::rows, DataFile::deletedRows)
                .containsExactlyInAnyOrder(tuple(2L, 0L), tuple(3L, 1L));
        assertThat(feed(3)).containsExactlyInAnyOrder("3 delete 1", "3 delete 4");
    }

    @Test
    void replacingRowsIsOneCommitAndItsFeedHoldsBothSides() {
        create("delta.enableChangeDataFeed=true");
        Tables.append(table, ids(0, 3));
        WrittenFiles replacement = Tables.write(table, ids(2, 4));

        new Replace(Tables.matching(table, "id >= 2"), Tables.rows(table, replacement), new KeyedMerger())
                .commit(table);

        assertThat(Tables.readIds(table)).containsExactly(0L, 1L, 2L, 3L);
        assertThat(feed(2)).containsExactlyInAnyOrder("2 delete 2", "2 insert 2", "2 insert 3");
    }

    @Test
    void theFeedRefusesVersionsAtWhichItWasOff() {
        create();
        Tables.append(table, ids(0, 1));
        assertThatThrownBy(() -> feed(0)).hasMessageContaining("off at version 1", "delta.enableChangeDataFeed=true");

        Tables.set(table, "delta.enableChangeDataFeed=true");
        Tables.delete(table, "true");

        assertThatThrownBy(() -> feed(0)).hasMessageContaining("It starts at version 2");
        assertThat(feed(2)).containsExactly("3 delete 0");
    }

    @Test
    void aDamagedDeletionVectorIsNamedAndNeverIgnored() throws IOException {
        create("delta.enableDeletionVectors=true");
        Tables.append(table, ids(0, 4));
        Tables.delete(table, "id = 1");
        Path vector = folder.resolve(
                table.snapshot().files().get(0).deletionVector().storagePath().orElseThrow());
        byte[] bytes = Files.readAllBytes(vector);
        bytes[bytes.length - 6] ^= 2;
        Files.write(vector, bytes);

        assertThatThrownBy(() -> Tables.readIds(rival())).hasMessageContaining("deletion vector", "fails its checksum");
    }

    @Test
    void aTableWithTheFeedCannotGainOneOfItsColumns() {
        create("delta.enableChangeDataFeed=true");

        assertThatThrownBy(() ->
                        Tables.append(table, Rows.of(StructType.of(nullable("_Change_Type", STRING)), List.of("x"))))
                .hasMessageContaining("adds a column _change_type", "--columns");
    }

    private void create(String... settings) {
        faults = FaultyStorage.at(folder);
        table = Tables.create(faults.location(), TableDefinition.of(IDS).withSettings(Tables.settings(settings)));
    }

    private Table rival() {
        return Table.open(TableLocation.of(folder));
    }

    private List<String> feed(long from) {
        List<String> changes = new ArrayList<>();
        try (ChangeFeed feed = ChangeFeed.open(table, from, table.snapshot().version())) {
            for (StructVector rows = feed.next(); rows != null; rows = feed.next()) {
                Rows.toList(rows).forEach(row -> changes.add(row.get(2) + " " + row.get(1) + " " + row.get(0)));
            }
        }
        return changes;
    }
}
