package io.alluvium.internal.table.changes;

import io.alluvium.internal.deltalog.DataFile;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * A written file of the change data feed.
 *
 * @param rows the positions that it has copied
 */
record FeedFile(DataFile file, Map<Source, RoaringBitmap> rows) {
    /** One type of change to the data file with this id. */
    record Source(String fileId, ChangeType type) {}
}
