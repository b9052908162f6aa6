package io.alluvium.internal.table.rowgroups;

import static io.alluvium.internal.table.rowgroups.RowgroupState.CLOSED;
import static io.alluvium.internal.table.rowgroups.RowgroupState.COMPRESSED;
import static io.alluvium.internal.table.rowgroups.RowgroupState.OPEN;
import static io.alluvium.internal.table.rowgroups.RowgroupState.TOMBSTONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.DeletionVector;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

class RowgroupDirectoryTest {
    private static final Settings SETTINGS =
            Settings.parse(Map.of("rowgroup.max-rows", "100", "rowgroup.bulk-min-rows", "50"));

    @Test
    void aDeltaFileStraddlesTwoRowgroupsAndClosesTheFirstAtItsLastArrival() {
        DataFile straddling = delta(2, 70).withDeletionVector(DeletionVector.inFile(UUID.randomUUID(), 1, 0, 3));

        List<Rowgroup> rowgroups = RowgroupDirectory.of(
                        List.of(delta(3, 5), straddling, delta(1, 60)),
                        SETTINGS,
                        file -> RoaringBitmap.bitmapOf(39, 40, 69))
                .rowgroups();

        assertThat(rowgroups)
                .extracting(
                        Rowgroup::state,
                        Rowgroup::totalRows,
                        Rowgroup::deletedRows,
                        Rowgroup::createdTime,
                        Rowgroup::closedTime)
                .containsExactly(
                        tuple(CLOSED, 100L, 1L, Instant.ofEpochMilli(10), Instant.ofEpochMilli(29)),
                        tuple(OPEN, 35L, 2L, Instant.ofEpochMilli(20), null));
    }

    @Test
    void anotherEnginesFilesAreClassifiedByTheirRows() {
        List<DataFile> files = Stream.of(delta(1, 49), delta(2, 50), delta(3, 100))
                .map(file -> file.withTags(Map.of()))
                .toList();

        assertThat(RowgroupDirectory.of(files, SETTINGS, file -> new RoaringBitmap())
                        .rowgroups())
                .extracting(Rowgroup::state, Rowgroup::totalRows, Rowgroup::trimReason)
                .containsExactly(
                        tuple(COMPRESSED, 50L, null),
                        tuple(COMPRESSED, 100L, TrimReason.NO_TRIM),
                        tuple(OPEN, 49L, null));
    }

    @Test
    void tagsOfANewerFormatAreRefused() {
        assertThatThrownBy(() -> FileTags.of(delta(1, 1).withTags(Map.of(FileTags.FORMAT_TAG, "2"))))
                .hasMessageContaining("format 2", "Upgrade Alluvium");
    }

    @Test
    void aRemovedFileIsATombstoneUntilItIsDeleted(@TempDir Path folder) {
        Table table = Tables.create(folder, Tables.IDS);
        List<DataFile> files = Tables.append(table, Tables.ids(0, 7)).files();
        Tables.remove(table, files);

        assertThat(RowgroupDirectory.tombstones(table.snapshot()))
                .extracting(Rowgroup::state, Rowgroup::totalRows)
                .containsExactly(tuple(TOMBSTONE, 7L));
        Tables.lose(table, files);
        assertThat(RowgroupDirectory.tombstones(table.snapshot())).isEmpty();
    }

    private static DataFile delta(int order, int rows) {
        Map<String, String> tags = new FileTags.Deltastore(order, order * 10L, order * 10L + 9, 0).toMap();
        return new DataFile("file" + order, Partition.NONE, 1000, order, rows, null, tags, null);
    }
}
