package io.alluvium.internal.table.changes;

import io.alluvium.internal.table.DeleteBitmaps;
import io.alluvium.internal.table.log.DataFile;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A live or a new file, and the rows that the commit being planned deletes from it. */
public final class ChangedFile {
    private final DataFile file;
    private final boolean added;
    private final DeleteBitmaps bitmaps;
    private final RoaringBitmap deletedNow = new RoaringBitmap();

    /** Pre-images if the file is live, and post-images if it is new. */
    private final RoaringBitmap updated = new RoaringBitmap();

    /** For a new file, the live row that each of its rows replaces. Kept only for the change data feed. */
    private final Map<Integer, Origin> origins = new HashMap<>();

    private @Nullable RoaringBitmap deletedBefore;
    private boolean purged;

    private record Origin(ChangedFile file, int position) {}

    ChangedFile(DataFile file, boolean added, DeleteBitmaps bitmaps) {
        this.file = file;
        this.added = added;
        this.bitmaps = bitmaps;
    }

    public DataFile file() {
        return file;
    }

    public boolean isLive(int position) {
        return !deletedNow.contains(position) && !deletedBefore().contains(position);
    }

    public boolean hasLiveRows() {
        return file.liveRows() > deletedNow.getLongCardinality();
    }

    /** Deletes a row that {@link #isLive}. */
    public void delete(int position) {
        deletedNow.add(position);
    }

    /** Deletes those of these rows that are live. */
    void delete(RoaringBitmap positions) {
        if (!positions.isEmpty()) {
            deletedNow.or(RoaringBitmap.andNot(positions, deletedBefore()));
        }
    }

    public void deleteAll() {
        deletedNow.or(liveRows());
    }

    /** Asks for the file to be rewritten without any of its deleted rows. */
    void purge() {
        purged = true;
    }

    /** Notes that a row of this new file takes the place of another, which may be new as well. */
    void replaces(int position, ChangedFile old, int oldPosition) {
        Origin origin = old.added ? old.origins.remove(oldPosition) : new Origin(old, oldPosition);
        if (origin != null) {
            origins.put(position, origin);
        }
    }

    /** Once all deletes are known, pairs each surviving new row with the live row that it updates. */
    void markUpdates() {
        origins.forEach((position, origin) -> {
            if (isLive(position)) {
                updated.add(position);
                origin.file.updated.add(origin.position);
            }
        });
    }

    /** The positions that the change data feed reports with this type. */
    RoaringBitmap rows(ChangeType type) {
        if (added != (type == ChangeType.INSERT || type == ChangeType.UPDATE_POSTIMAGE)) {
            return new RoaringBitmap();
        }
        return switch (type) {
            case INSERT -> RoaringBitmap.andNot(liveRows(), updated);
            case DELETE -> RoaringBitmap.andNot(deletedNow, updated);
            case UPDATE_PREIMAGE, UPDATE_POSTIMAGE -> updated;
        };
    }

    boolean isAdded() {
        return added;
    }

    boolean isPurged() {
        return purged;
    }

    boolean hasUpdates() {
        return !updated.isEmpty();
    }

    long deletedNow() {
        return deletedNow.getLongCardinality();
    }

    RoaringBitmap allDeleted() {
        return RoaringBitmap.or(deletedBefore(), deletedNow);
    }

    RoaringBitmap liveRows() {
        return RoaringBitmap.flip(allDeleted(), 0, file.rows());
    }

    private RoaringBitmap deletedBefore() {
        if (deletedBefore == null) {
            deletedBefore = bitmaps.read(file);
        }
        return deletedBefore;
    }
}
