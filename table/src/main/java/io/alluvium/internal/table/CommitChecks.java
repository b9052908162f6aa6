package io.alluvium.internal.table;

import static com.google.common.base.Preconditions.checkArgument;

import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.DeletionVector;
import io.alluvium.internal.errors.AlluviumException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/** Checks a commit's files against the version that it would follow. */
final class CommitChecks {
    private final TableSnapshot snapshot;
    private final Commit commit;
    private final long horizon;
    private final List<String> newPaths = new ArrayList<>();

    CommitChecks(TableSnapshot snapshot, Commit commit) {
        this.snapshot = snapshot;
        this.commit = commit;
        horizon = snapshot.transactions().getOrDefault(Table.VACUUM_HORIZON, Long.MIN_VALUE);
    }

    void run(TableSnapshot after) throws IOException {
        Set<String> removed = checkRemoved();
        checkAdded(removed, after.partitioning().names());
        List<String> missing = snapshot.table().storage().missing(newPaths);
        if (!missing.isEmpty()) {
            throw conflict("the file " + missing.get(0) + " is missing");
        }
        if (!commit.dataChange) {
            checkArgument(
                    liveRows(commit.added) == liveRows(commit.removed),
                    "a commit that changes no data would turn %s rows into %s",
                    liveRows(commit.removed),
                    liveRows(commit.added));
        } else if (!removed.isEmpty()) {
            snapshot.checkDeletable();
        }
        if (commit.checkedConstraints != null
                && !commit.added.isEmpty()
                && !commit.checkedConstraints
                        .entrySet()
                        .containsAll(after.constraints().entrySet())) {
            throw conflict("a CHECK constraint was added while the rows were being written");
        }
    }

    static long liveRows(List<DataFile> files) {
        return files.stream().mapToLong(DataFile::liveRows).sum();
    }

    private Set<String> checkRemoved() {
        Set<String> removed = new HashSet<>();
        for (DataFile file : commit.removed) {
            checkArgument(removed.add(file.id()), "%s is removed twice", file.path());
            if (!snapshot.isLive(file)) {
                throw conflict("another writer has removed " + file.path() + " or deleted rows from it");
            }
        }
        return removed;
    }

    private void checkAdded(Set<String> removed, List<String> partitionColumns) {
        Set<String> added = new HashSet<>();
        Set<String> vectorFiles = new HashSet<>();
        Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        columns.addAll(partitionColumns);
        for (DataFile file : commit.added) {
            checkArgument(added.add(file.id()), "%s is added twice", file.path());
            if (!removed.contains(file.id())) {
                if (snapshot.file(file.id()).isPresent()) {
                    throw new AlluviumException("The file " + file.path() + " is already part of "
                            + snapshot.table().location() + ", so it is not committed again.");
                }
                checkNew(file);
            }
            if (!columns.equals(file.partition().values().keySet())) {
                throw conflict("the table's partition columns have changed");
            }
            DeletionVector vector = file.deletionVector();
            if (vector != null) {
                vector.storagePath().ifPresent(vectorFiles::add);
            }
        }
        for (DataFile file : commit.changeFiles) {
            checkNew(file);
        }
        for (String path : vectorFiles) {
            if (commit.attemptFiles.contains(path) && !snapshot.usesDeletionVectors()) {
                throw conflict("deletion vectors have been turned off");
            }
            checkNew(path, () -> !commit.attemptFiles.contains(path));
        }
    }

    private void checkNew(DataFile file) {
        checkNew(
                file.storagePath(),
                () -> snapshot.tombstones().stream()
                        .anyMatch(tombstone -> tombstone.file().id().equals(file.id())));
    }

    /** @param known whether the log already names the file, so that vacuum cannot take it for an orphan */
    private void checkNew(String path, BooleanSupplier known) {
        newPaths.add(path);
        boolean fenced = FileNames.creationTime(path).orElse(Long.MAX_VALUE) <= horizon;
        if (fenced && !commit.sparedByVacuum && !known.getAsBoolean()) {
            throw conflict("the file " + path + " was begun before a vacuum that may delete it");
        }
    }

    private CommitConflictException conflict(String reason) {
        return new CommitConflictException(
                "Nothing was committed to " + snapshot.table().location() + ": " + reason + ". Run again.");
    }
}
