package io.alluvium.internal.table.keyed;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.changes.ChangedFile;
import io.alluvium.internal.table.changes.RowChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** Some rows of a file, whether they are live or not. */
record FileRows(DataFile file, RoaringBitmap positions) {
    static FileRows all(DataFile file) {
        return new FileRows(file, RoaringBitmap.bitmapOfRange(0, file.rows()));
    }

    /**
     * The rows that other writers have added, deleted or moved between two plans of one commit. Empty if they are more
     * than the limit, or if vacuum has taken one of their files.
     */
    static Optional<List<FileRows>> changedBetween(RowChanges earlier, RowChanges now, long limit) {
        List<ChangedFile> outdated = earlier.allFiles().stream()
                .filter(before -> now.file(before.file().id())
                        .filter(file -> file.startsAs(before))
                        .isEmpty())
                .toList();
        List<String> paths = outdated.stream()
                .flatMap(file -> file.file().storagePaths())
                .distinct()
                .toList();
        if (!now.snapshot().table().missing(paths).isEmpty()) {
            return Optional.empty();
        }
        List<FileRows> rows = new ArrayList<>();
        for (ChangedFile before : outdated) {
            RoaringBitmap after =
                    now.file(before.file().id()).map(ChangedFile::keyedRows).orElseGet(RoaringBitmap::new);
            rows.add(new FileRows(before.file(), RoaringBitmap.xor(before.keyedRows(), after)));
        }
        now.allFiles().stream()
                .filter(file -> earlier.file(file.file().id()).isEmpty())
                .forEach(file -> rows.add(new FileRows(file.file(), file.keyedRows())));
        return rows.stream().mapToLong(FileRows::count).sum() <= limit ? Optional.of(rows) : Optional.empty();
    }

    long count() {
        return positions.getLongCardinality();
    }
}
