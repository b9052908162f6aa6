package io.alluvium.internal.table.changes;

import static java.util.Objects.requireNonNull;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.skipping.Pruner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Deletes the rows that match a predicate. It searches each file once, however often the commit is planned. */
public final class RowDeletion {
    /** The {@code txn} by which a delete that has found no row still gets into the history. */
    public static final String TRANSACTION = "alluvium.delete.v1";

    private final RowFilter filter;

    /** The matching positions of each file, among all its stored rows. */
    private final Map<String, RoaringBitmap> matches = new HashMap<>();

    private final ErasedKeys erased = new ErasedKeys();
    private @Nullable RowChanges lastPlan;

    /** How many of a file's live rows match, and how many of its deleted ones a purge would erase. */
    public record FileMatch(DataFile file, long matchingRows, long hiddenRows) {}

    public RowDeletion(RowFilter filter) {
        this.filter = filter;
    }

    /** The files with matching rows, whether those are live or hidden by a deletion vector. */
    public List<FileMatch> find(TableSnapshot snapshot) {
        noteKeys(snapshot);
        List<FileMatch> found = new ArrayList<>();
        for (DataFile file : snapshot.files()) {
            RoaringBitmap matching = matches(snapshot, file);
            long live = matching.isEmpty()
                    ? 0
                    : RoaringBitmap.andNotCardinality(
                            matching, snapshot.table().deleteBitmaps().read(file));
            long hidden = hidden(snapshot, file).getLongCardinality();
            if (live + hidden > 0) {
                found.add(new FileMatch(file, live, hidden));
            }
        }
        return found;
    }

    /**
     * Makes one commit, or none if there is nothing to tell, and returns how many rows it deleted.
     *
     * @param leavesTrace whether the history shows the predicate, and the change data feed the whole rows; for an
     *     erasure either would hold what is to be erased
     */
    public long run(Table table, boolean leavesTrace) {
        lastPlan = null;
        table.commit(snapshot -> plan(snapshot, leavesTrace));
        return requireNonNull(lastPlan).deletedRows();
    }

    private Commit plan(TableSnapshot snapshot, boolean leavesTrace) {
        RowChanges rows = new RowChanges(snapshot, lastPlan);
        lastPlan = rows;
        mark(rows);
        Commit commit = Commit.of("DELETE").survivesAppends();
        if (leavesTrace) {
            commit.parameter("predicate", filter.toString());
            if (rows.deletedRows() == 0 && mayConcernDeadLetters(snapshot)) {
                commit.transaction(TRANSACTION, snapshot.version());
            }
        } else {
            rows.reportKeysAlone();
            noteKeys(snapshot);
        }
        return rows.applyTo(commit);
    }

    /** A row may be waiting in a dead letter, and replay learns from the history that it has been deleted. */
    private static boolean mayConcernDeadLetters(TableSnapshot snapshot) {
        return !snapshot.primaryKey().isEmpty()
                && DeadLetters.of(snapshot).stream()
                        .anyMatch(letters -> letters.snapshot().liveRows() > 0);
    }

    /**
     * Rewrites every file whose deletion vector hides a matching row or another version of one, and returns how many. Each has a commit of its
     * own, so that a stream of upserts to the others cannot keep undoing the work.
     */
    public int purge(Table table) {
        int files = 0;
        while (table.commit(this::purgeOne).committed()) {
            files++;
        }
        return files;
    }

    private Commit purgeOne(TableSnapshot snapshot) {
        RowChanges rows = new RowChanges(snapshot);
        noteKeys(snapshot);
        rows.purgeFirst(file -> !hidden(snapshot, file).isEmpty());
        return rows.applyTo(Commit.of("REORG").parameter("applyPurge", "true").survivesAppends());
    }

    private void noteKeys(TableSnapshot snapshot) {
        snapshot.files().forEach(file -> erased.include(snapshot, file, matches(snapshot, file)));
    }

    private RoaringBitmap hidden(TableSnapshot snapshot, DataFile file) {
        if (file.deletedRows() == 0) {
            return new RoaringBitmap();
        }
        RoaringBitmap matching = RoaringBitmap.and(
                matches(snapshot, file), snapshot.table().deleteBitmaps().read(file));
        return RoaringBitmap.or(matching, erased.hiddenIn(snapshot, file));
    }

    /** Deletes the matching rows of the snapshot as part of a larger change. Added files are left alone. */
    public void mark(RowChanges rows) {
        for (ChangedFile file : rows.files()) {
            if (!file.isAdded()) {
                file.delete(matches(rows.snapshot(), file.file()));
            }
        }
    }

    private RoaringBitmap matches(TableSnapshot snapshot, DataFile file) {
        return matches.computeIfAbsent(file.id(), id -> search(snapshot, file));
    }

    private RoaringBitmap search(TableSnapshot snapshot, DataFile file) {
        // Another engine may have narrowed the statistics to the live rows; the footer speaks of them all.
        if (file.deletedRows() == 0 && Pruner.of(filter).skips(file).isPresent()) {
            return new RoaringBitmap();
        }
        if (file.deletedRows() == 0 && Pruner.of(filter).matchesAll(file)) {
            return RoaringBitmap.bitmapOfRange(0, file.rows());
        }
        RoaringBitmap found = new RoaringBitmap();
        try (TableReader reader = TableReader.open(
                snapshot, file, filter.columns(), TableReader.candidates(snapshot.table(), file, Pruner.of(filter)))) {
            for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                filter.matches(rows).stream().forEach(row -> found.add(reader.position(row)));
            }
        }
        return found;
    }
}
