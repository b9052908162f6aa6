package io.alluvium.internal.table.commit;

import static com.google.common.base.Preconditions.checkArgument;

import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.DeletionVector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.TableSnapshot;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Checks a plan's files against the version that it would follow. */
final class CommitChecks {
    private final TableSnapshot snapshot;
    private final Plan plan;
    private final Actions actions;
    private final Custody custody;
    private final Set<String> newPaths = new LinkedHashSet<>();

    CommitChecks(TableSnapshot snapshot, Plan plan, Custody custody) {
        this.snapshot = snapshot;
        this.plan = plan;
        this.custody = custody;
        actions = plan.actions();
    }

    void run(TableSnapshot after) {
        Set<String> removed = checkRemoved();
        checkAdded(removed, after.partitioning().physicalNames(after.schema()));
        List<String> missing = snapshot.table().missing(List.copyOf(newPaths));
        if (!missing.isEmpty()) {
            throw conflict("the file " + missing.get(0) + " is missing");
        }
        if (!plan.changesRows()) {
            checkArgument(
                    Plan.liveRows(actions.added()) == Plan.liveRows(actions.removed()),
                    "a commit that changes no data would turn %s rows into %s",
                    Plan.liveRows(actions.removed()),
                    Plan.liveRows(actions.added()));
        }
    }

    private Set<String> checkRemoved() {
        Set<String> removed = new HashSet<>();
        for (DataFile file : actions.removed()) {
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
        for (DataFile file : actions.added()) {
            checkArgument(added.add(file.id()), "%s is added twice", file.path());
            if (!removed.contains(file.id())) {
                // An append reads none of the table's files, so that its cost does not depend on their number.
                if (plan.rule().effect() != ConflictRule.Effect.APPENDS
                        && snapshot.file(file.id()).isPresent()) {
                    custody.keepAll();
                    throw new AlluviumException("The file " + file.path() + " is already part of "
                            + snapshot.table().location() + ", so it is not committed again.");
                }
                checkNew(file.storagePath());
            }
            if (!columns.equals(file.partition().values().keySet())) {
                throw conflict("the table's partition columns have changed");
            }
            DeletionVector vector = file.deletionVector();
            if (vector != null) {
                vector.storagePath().ifPresent(vectorFiles::add);
            }
        }
        for (DataFile file : actions.changeFiles()) {
            checkNew(file.storagePath());
        }
        for (String path : vectorFiles) {
            newPaths.add(path);
            if (custody.written().contains(path)) {
                checkNew(path);
            }
        }
    }

    private void checkNew(String path) {
        newPaths.add(path);
        if (snapshot.isPastHorizon(path) && plan.rule().oldFiles() == ConflictRule.OldFiles.CONFLICT) {
            throw conflict("the file " + path + " was begun before a vacuum that may delete it");
        }
    }

    private CommitConflictException conflict(String reason) {
        return snapshot.table().conflict(reason);
    }
}
