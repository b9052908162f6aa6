package io.alluvium.internal.compaction.estimate;

import io.alluvium.internal.columnar.memory.MemoryBudget.Loan;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * One of the rowgroups that a rebuild would write. A whole one is needed, since dictionaries and runs pay by its size.
 *
 * @param partition all slices of its partition
 * @param from its first row among their live rows
 * @param weight how many of the table's rows it stands for
 */
record Sample(List<FileSlice> partition, long from, long rows, double weight) {
    private static final long SAMPLED_ROWS = 3 << 20;
    private static final int MAX_SAMPLES = 64;

    /** Evenly spread over the live rows, or all of them if they are few. */
    static List<Sample> choose(TableSnapshot snapshot) {
        List<Sample> all = all(snapshot);
        long total = snapshot.liveRows();
        if (all.isEmpty() || (total <= SAMPLED_ROWS && all.size() <= MAX_SAMPLES)) {
            return all;
        }
        long largest = all.stream().mapToLong(Sample::rows).max().orElseThrow();
        double stride = (double) total / Math.min(MAX_SAMPLES, SAMPLED_ROWS / largest);
        List<Sample> chosen = new ArrayList<>();
        long before = 0;
        for (Sample sample : all) {
            long hits = Math.round((before + sample.rows) / stride) - Math.round(before / stride);
            if (hits > 0) {
                chosen.add(new Sample(sample.partition, sample.from, sample.rows, hits * stride));
            }
            before += sample.rows;
        }
        return chosen;
    }

    /** Wide rows end at the byte limit of a rowgroup, or at the end of the loan. */
    StructVector read(TableSnapshot snapshot, Loan memory) {
        StructVector sampled = new StructVector(snapshot.partitioning().fileSchema(snapshot.schema()));
        long maxBytes = Math.min(snapshot.settings().get(Settings.ROWGROUP_MAX_BYTES), memory.fill());
        long before = 0;
        for (FileSlice slice : partition) {
            long first = Math.max(0, from - before);
            long end = Math.min(slice.liveRows(), from + rows - before);
            before += slice.liveRows();
            if (first < end) {
                RoaringBitmap live = RoaringBitmap.bitmapOfRange(slice.fromRow(), slice.toRow());
                live.andNot(snapshot.table().deleteBitmaps().read(slice.file()));
                RoaringBitmap wanted = live.selectRange(live.select((int) first), live.select((int) end - 1) + 1L);
                try (TableReader reader = TableReader.open(snapshot, slice.file(), sampled.schema(), wanted)) {
                    for (StructVector batch = reader.next(); batch != null; batch = reader.next()) {
                        sampled.appendRange(batch, 0, batch.size());
                        if (sampled.usedBytes(0, sampled.size()) >= maxBytes) {
                            return sampled;
                        }
                    }
                }
            }
        }
        return sampled;
    }

    private static List<Sample> all(TableSnapshot snapshot) {
        int maxRows = snapshot.settings().get(Settings.ROWGROUP_MAX_ROWS);
        List<Sample> all = new ArrayList<>();
        for (List<Rowgroup> rowgroups :
                RowgroupDirectory.of(snapshot).partitions().values()) {
            List<FileSlice> slices = rowgroups.stream()
                    .flatMap(rowgroup -> rowgroup.slices().stream())
                    .toList();
            long live = slices.stream().mapToLong(FileSlice::liveRows).sum();
            for (long from = 0; from < live; from += maxRows) {
                long rows = Math.min(maxRows, live - from);
                all.add(new Sample(slices, from, rows, (double) rows));
            }
        }
        return all;
    }
}
