package io.alluvium.internal.table.changes;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.read.TableReader;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** The positions that are live on only one side of a commit. A row that was copied is on both, in two files. */
public record RowDifference(Map<DataFile, RoaringBitmap> before, Map<DataFile, RoaringBitmap> after) {
    public static RowDifference of(Table table, LogEntry entry) {
        return of(table, Lists.transform(entry.removed(), Tombstone::file), entry.added());
    }

    public static RowDifference of(Table table, List<DataFile> removed, List<DataFile> added) {
        return new RowDifference(onlyIn(table, removed, added), onlyIn(table, added, removed));
    }

    /** For a file as any action describes it, which may be without its number of rows. */
    public static RoaringBitmap liveRows(Table table, DataFile file) {
        long rows = file.rows();
        if (rows == DataFile.UNKNOWN_ROWS) {
            try (RowgroupFileReader footer = TableReader.openFile(table, file)) {
                rows = footer.rows();
            } catch (IOException e) {
                throw table.failure(e);
            }
        }
        return RoaringBitmap.flip(table.deleteBitmaps().read(file), 0, rows);
    }

    private static Map<DataFile, RoaringBitmap> onlyIn(Table table, List<DataFile> files, List<DataFile> others) {
        Map<String, DataFile> othersById = Maps.uniqueIndex(others, DataFile::id);
        Map<DataFile, RoaringBitmap> positions = new LinkedHashMap<>();
        for (DataFile file : files) {
            RoaringBitmap live = liveRows(table, file);
            DataFile other = othersById.get(file.id());
            positions.put(file, other == null ? live : RoaringBitmap.andNot(live, liveRows(table, other)));
        }
        return positions;
    }
}
