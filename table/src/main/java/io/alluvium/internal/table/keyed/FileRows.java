package io.alluvium.internal.table.keyed;

import io.alluvium.internal.deltalog.DataFile;
import org.roaringbitmap.RoaringBitmap;

/** Some rows of a file, whether they are live or not. */
record FileRows(DataFile file, RoaringBitmap positions) {
    static FileRows all(DataFile file) {
        return new FileRows(file, RoaringBitmap.bitmapOfRange(0, file.rows()));
    }

    long count() {
        return positions.getLongCardinality();
    }
}
