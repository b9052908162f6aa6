package io.alluvium.internal.compaction.rewrite;

import static java.util.Objects.requireNonNull;

import io.alluvium.internal.compaction.policy.Target;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.DeleteBitmaps;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rowgroups.FileSlice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Carries deletes from a step's inputs over to its output. A rewriter reads the rows in order, and leaves out just those
 * that were deleted when the step was planned (a copy leaves out none), so a row's number among those read follows from
 * its old position. That is its new position too, unless the {@link MappingIndex} says otherwise.
 */
final class DeleteMapping {
    private DeleteMapping() {}

    /**
     * The rows that are deleted in each output file that has any, on a version that has all the inputs. Empty if a
     * restore has brought back rows that the rewriter left out, or the table has got its first deletion vectors.
     */
    static Optional<Map<DataFile, RoaringBitmap>> of(
            List<Target> targets, List<Outcome.Part> parts, TableSnapshot snapshot) {
        Map<DataFile, RoaringBitmap> mapped = new LinkedHashMap<>();
        for (int index = 0; index < targets.size(); index++) {
            Outcome.Part part = parts.get(index);
            Optional<Roaring64NavigableMap> deleted = deletedAmongRead(targets.get(index), snapshot)
                    .flatMap(rows -> part.mapping().map(rows, snapshot));
            if (deleted.isEmpty()) {
                return Optional.empty();
            }
            NavigableMap<Long, DataFile> outputs = byFirstRow(part.files());
            deleted.get().forEach(row -> {
                Map.Entry<Long, DataFile> output = requireNonNull(outputs.floorEntry(row));
                mapped.computeIfAbsent(output.getValue(), file -> new RoaringBitmap())
                        .add(Math.toIntExact(row - output.getKey()));
            });
        }
        return Optional.of(mapped);
    }

    private static Optional<Roaring64NavigableMap> deletedAmongRead(Target target, TableSnapshot snapshot) {
        DeleteBitmaps bitmaps = snapshot.table().deleteBitmaps();
        Roaring64NavigableMap numbers = new Roaring64NavigableMap();
        boolean copied = target instanceof Target.Copy;
        long firstRow = 0;
        for (FileSlice slice : target.slices()) {
            DataFile current = snapshot.file(slice.file().id()).orElseThrow();
            if (copied || !snapshot.isLive(slice.file())) {
                RoaringBitmap leftOut = copied ? new RoaringBitmap() : within(slice, bitmaps.read(slice.file()));
                RoaringBitmap deleted = within(slice, bitmaps.read(current));
                if (!deleted.contains(leftOut)) {
                    return Optional.empty();
                }
                for (int row : RoaringBitmap.andNot(deleted, leftOut)) {
                    numbers.addLong(firstRow + row - slice.fromRow() - leftOut.rankLong(row));
                }
            }
            firstRow += copied ? slice.rows() : slice.liveRows();
        }
        return Optional.of(numbers);
    }

    private static RoaringBitmap within(FileSlice slice, RoaringBitmap rows) {
        return RoaringBitmap.and(rows, RoaringBitmap.bitmapOfRange(slice.fromRow(), slice.toRow()));
    }

    private static NavigableMap<Long, DataFile> byFirstRow(List<DataFile> files) {
        NavigableMap<Long, DataFile> outputs = new TreeMap<>();
        long firstRow = 0;
        for (DataFile file : files) {
            outputs.put(firstRow, file);
            firstRow += file.rows();
        }
        return outputs;
    }
}
