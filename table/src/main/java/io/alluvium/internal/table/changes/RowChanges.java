package io.alluvium.internal.table.changes;

import static java.util.stream.Collectors.toMap;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.WrittenFiles;
import io.alluvium.internal.table.read.TableReader;
import io.alluvium.internal.table.rowgroups.Cube;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import io.alluvium.internal.table.rowgroups.Transition;
import io.alluvium.internal.table.rowgroups.TrimReason;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.write.MemoryBudget;
import io.alluvium.internal.table.write.TableWriter;
import io.alluvium.internal.table.write.WriteMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that one attempt at a commit adds to a snapshot and deletes from it. Collect them, then {@link #applyTo}
 * the commit: it writes the delete bitmaps, or the rewritten files, and the change data feed.
 */
public final class RowChanges {
    private static final long REWRITE_MEMORY = Runtime.getRuntime().maxMemory() / 4;

    private final TableSnapshot snapshot;
    private final List<ChangedFile> files = new ArrayList<>();
    private final List<String> spentFiles = new ArrayList<>();
    private final Map<String, Copy> copies = new HashMap<>();
    private final List<FeedFile> feedFiles = new ArrayList<>();
    private final Supplier<Map<String, ChangedFile>> byId = Suppliers.memoize(this::index);
    private final boolean feed;
    private StructType schema;
    private boolean keyAlone;
    private @Nullable RowChanges lost;
    private @Nullable Commit applied;

    /** What copy-on-write has made of these rows of a file. */
    private record Copy(RoaringBitmap rows, WrittenFiles written) {}

    public RowChanges(TableSnapshot snapshot) {
        this(snapshot, null);
    }

    /** @param lost the last attempt at the same changes, of whose work all that still holds is used again */
    public RowChanges(TableSnapshot snapshot, @Nullable RowChanges lost) {
        this.lost = lost != null && lost.applied != null && haveSameRules(lost.snapshot, snapshot) ? lost : null;
        this.snapshot = snapshot;
        schema = snapshot.schema();
        feed = snapshot.settings().get(Settings.CHANGE_DATA_FEED);
        snapshot.files()
                .forEach(file ->
                        files.add(new ChangedFile(file, false, snapshot.table().deleteBitmaps())));
    }

    public TableSnapshot snapshot() {
        return snapshot;
    }

    /** The table's schema, grown to hold the added files. */
    public StructType schema() {
        return schema;
    }

    /** The live files and those added so far, less any whose rows are all deleted. */
    public List<ChangedFile> files() {
        return files.stream().filter(ChangedFile::hasLiveRows).toList();
    }

    /** The live files, and then the added ones in their order. */
    public List<ChangedFile> allFiles() {
        return Collections.unmodifiableList(files);
    }

    /** For after the last {@link #add}. */
    public Optional<ChangedFile> file(String id) {
        return Optional.ofNullable(byId.get().get(id));
    }

    /** The last attempt, if it can be built on. */
    public Optional<RowChanges> lost() {
        return Optional.ofNullable(lost);
    }

    @CanIgnoreReturnValue
    public List<ChangedFile> add(WrittenFiles written) {
        schema = Schemas.merge(schema, written.schema(), snapshot.settings().get(Settings.TYPE_WIDENING));
        List<ChangedFile> added = written.files().stream()
                .map(file -> new ChangedFile(file, true, snapshot.table().deleteBitmaps()))
                .toList();
        files.addAll(added);
        return added;
    }

    /** Deletes a row because a row of an added file has its key. */
    public void replace(ChangedFile old, int oldPosition, ChangedFile added, int position) {
        old.delete(oldPosition);
        if (feed) {
            added.replaces(position, old, oldPosition);
        }
    }

    /** Has the change data feed tell which keys were deleted, and nothing else of their rows. */
    void reportKeysAlone() {
        keyAlone = true;
    }

    /** Has the first such file rewritten without its deleted rows. */
    void purgeFirst(Predicate<DataFile> test) {
        files.stream().filter(file -> test.test(file.file())).findFirst().ifPresent(ChangedFile::purge);
    }

    /** Names a writer's file that has served its purpose once the commit is made. */
    public void spend(DataFile file) {
        spentFiles.add(file.storagePath());
    }

    /** The rows of the snapshot that are deleted or replaced. */
    public long deletedRows() {
        return files.stream()
                .filter(file -> !file.isAdded())
                .mapToLong(ChangedFile::deletedNow)
                .sum();
    }

    @CanIgnoreReturnValue
    public Commit applyTo(Commit commit) {
        if (deletedRows() > 0) {
            snapshot.checkDeletable();
            commit.metric("numDeletedRows", deletedRows());
        }
        boolean changesRows = deletedRows() > 0 || files.stream().anyMatch(ChangedFile::isAdded);
        spentFiles.forEach(commit::deleteIfCommitted);
        try {
            boolean wholeFiles = applyToFiles(commit);
            // Readers derive the feed from the actions themselves when whole files only come and go.
            if (feed
                    && changesRows
                    && (keyAlone || !wholeFiles || files.stream().anyMatch(ChangedFile::hasUpdates))) {
                writeFeed(commit);
            }
        } catch (RuntimeException e) {
            commit.abandon(snapshot.table());
            throw e;
        }
        lost = null;
        applied = commit;
        return commit.mergeSchema(schema).dataChange(changesRows);
    }

    private static boolean haveSameRules(TableSnapshot one, TableSnapshot other) {
        return one.tableId().equals(other.tableId())
                && one.schema().equals(other.schema())
                && one.properties().equals(other.properties())
                && Objects.equals(
                        one.transactions().get(Table.VACUUM_HORIZON),
                        other.transactions().get(Table.VACUUM_HORIZON));
    }

    private Map<String, ChangedFile> index() {
        return files.stream().collect(toMap(file -> file.file().id(), file -> file, (live, again) -> live));
    }

    private void writeFeed(Commit commit) {
        FeedPlan plan = new FeedPlan(snapshot, files);
        for (FeedFile file : lost == null ? List.<FeedFile>of() : lost.feedFiles) {
            if (plan.fits(file) && takeOver(commit, List.of(file.file()))) {
                plan.include(file);
                feedFiles.add(file);
            }
        }
        plan.writeRest(schema, keyAlone, file -> {
            commit.deleteIfUncommitted(file.file().storagePath());
            feedFiles.add(file);
        });
        commit.addChangeFiles(Lists.transform(feedFiles, FeedFile::file));
    }

    private boolean takeOver(Commit commit, List<DataFile> written) {
        return lost != null
                && lost.applied != null
                && commit.takeOver(lost.applied, Lists.transform(written, DataFile::storagePath));
    }

    /** Returns false if some file keeps only a part of its rows. */
    private boolean applyToFiles(Commit commit) {
        Map<DataFile, RoaringBitmap> bitmaps = new LinkedHashMap<>();
        boolean rewritten = false;
        for (ChangedFile changed : files) {
            DataFile file = changed.file();
            if (changed.deletedNow() == 0 && !changed.isPurged()) {
                commit.add(changed.isAdded() ? List.of(file) : List.of());
                continue;
            }
            commit.remove(changed.isAdded() ? List.of() : List.of(file));
            if (changed.hasLiveRows() && snapshot.usesDeletionVectors() && !changed.isPurged()) {
                bitmaps.put(file, changed.allDeleted());
                continue;
            }
            if (changed.isAdded()) {
                commit.deleteIfCommitted(file.storagePath());
            }
            if (changed.hasLiveRows()) {
                rewrite(changed, commit);
                rewritten = true;
            }
        }
        commit.add(snapshot.table().deleteBitmaps().write(bitmaps, commit));
        return bitmaps.isEmpty() && !rewritten;
    }

    private void rewrite(ChangedFile changed, Commit commit) {
        DataFile file = changed.file();
        RoaringBitmap rows = changed.liveRows();
        Copy copy = lost == null ? null : lost.copies.get(file.id());
        if (copy == null || !copy.rows.equals(rows) || !takeOver(commit, copy.written.files())) {
            copy = new Copy(rows, copy(file, rows));
            copy.written.files().forEach(written -> commit.deleteIfUncommitted(written.storagePath()));
        }
        copies.put(file.id(), copy);
        commit.add(copy.written).metric("numCopiedRows", copy.written.rows());
    }

    /** Copy-on-write. A delta file keeps its place in the deltastore, and clustered rowgroups keep their bounds. */
    private WrittenFiles copy(DataFile file, RoaringBitmap kept) {
        WriteMode mode = RowgroupDirectory.isDeltaFile(file, snapshot.settings())
                ? WriteMode.deltastore(FileTags.Deltastore.of(file))
                : WriteMode.compress(Transition.REORG_NORMAL, TrimReason.REORG)
                        .within(Cube.of(file).orElse(null));
        try (TableWriter writer = new TableWriter(snapshot, mode, new MemoryBudget(REWRITE_MEMORY))) {
            long from = 0;
            for (long rows : stretches(file)) {
                copy(file, kept.selectRange(from, from + rows), writer);
                writer.endRowgroups();
                from += rows;
            }
            return writer.flush();
        }
    }

    /** The lengths of the parts of a file whose rows must not share a rowgroup. */
    private static List<Long> stretches(DataFile file) {
        return FileTags.of(file).orElse(null) instanceof FileTags.Compressed tags && tags.cube() != null
                ? Lists.transform(tags.rowgroups(), FileTags.RowgroupTag::rows)
                : List.of(file.rows());
    }

    private void copy(DataFile file, RoaringBitmap positions, TableWriter writer) {
        try (TableReader reader = TableReader.open(snapshot, file, schema, positions)) {
            for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
                writer.write(file.partition(), rows);
            }
        }
    }
}
