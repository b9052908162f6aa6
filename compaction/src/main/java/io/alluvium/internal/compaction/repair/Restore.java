package io.alluvium.internal.compaction.repair;

import io.alluvium.internal.compaction.vacuum.Expiry;
import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.ShellWords;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.expressions.RowFilter;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.CommitOutcomeUnknownException;
import io.alluvium.internal.table.CommitResult;
import io.alluvium.internal.table.LoadIds;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.LetterRestore;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.rows.NewConstraints;
import io.alluvium.internal.table.settings.SettingChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Puts an earlier version's rows, schema and offsets back, in one new version that keeps today's settings. */
public final class Restore {
    private final Table table;
    private final boolean keepOffsets;

    /** Remembers the files that have passed, so that none is read twice. */
    private final NewConstraints constraints = new NewConstraints();

    public Restore(Table table, boolean keepOffsets) {
        this.table = table;
        this.keepOffsets = keepOffsets;
    }

    /** How the latest version differs from the one to restore. A file with other rows deleted is in both lists. */
    public record Difference(
            TableSnapshot current, TableSnapshot target, List<DataFile> added, List<DataFile> removed) {}

    /** What {@link #to} would do. It refuses a version whose files are gone, or that today's table cannot hold. */
    public Difference plan(long version) {
        TableSnapshot current = table.snapshot();
        current.checkRestorable();
        return difference(current, target(version));
    }

    /** Fences the table's running pipelines, as what they have read no longer follows from the table. */
    public CommitResult to(long version) {
        TableSnapshot target = target(version);
        List<LetterRestore> letters = new ArrayList<>();
        CommitResult result;
        try {
            result = table.commit(current -> {
                Commit commit = commitOn(current, target);
                letters.forEach(LetterRestore::abandon);
                letters.clear();
                letters.addAll(LetterRestore.plan(commit, current, target, keepOffsets));
                return commit;
            });
        } catch (CommitOutcomeUnknownException e) {
            throw e;
        } catch (RuntimeException e) {
            letters.forEach(LetterRestore::abandon);
            throw e;
        }
        letters.forEach(planned -> planned.finish(result.snapshot()));
        return result;
    }

    private Commit commitOn(TableSnapshot current, TableSnapshot target) {
        Difference difference = difference(current, target);
        Commit commit = Commit.of(CommitInfo.RESTORE)
                .parameter("version", Long.toString(target.version()))
                .parameter("keepOffsets", Boolean.toString(keepOffsets))
                .restoreSchema(target)
                .remove(difference.removed)
                .add(difference.added);
        Progress.restore(commit, current, target, keepOffsets);
        LoadIds.restore(commit, current, target);
        return commit;
    }

    private TableSnapshot target(long version) {
        long latest = table.snapshot().version();
        if (version < 0 || version > latest) {
            throw new AlluviumException(
                    table.location() + " has no version " + version + ". The latest is " + latest + ".");
        }
        if (version < table.oldestVersionFrom(version)) {
            throw refusal(version, "the log no longer holds it");
        }
        return table.snapshot(version);
    }

    private Difference difference(TableSnapshot current, TableSnapshot target) {
        List<DataFile> added =
                target.files().stream().filter(file -> !current.isLive(file)).toList();
        for (DataFile file : added) {
            if (!RestorableVersions.isStored(table, file)) {
                throw refusal(
                        target.version(), "vacuum has deleted files that it needs, such as those of " + file.id());
            }
        }
        if (Expiry.covers(current, target.version(), added)) {
            throw new AlluviumException("Cannot restore version " + target.version() + " of " + table.location()
                    + ": a vacuum has begun to delete files that it needs. Let that finish, or run it again, and"
                    + " 'alluvium history' then shows which versions are left.");
        }
        checkFeatures(current, target, added);
        checkConstraints(current, target, added);
        List<DataFile> removed =
                current.files().stream().filter(file -> !target.isLive(file)).toList();
        return new Difference(current, target, added, removed);
    }

    /** A dropped feature comes back only if the user asks, since it was dropped to let some reader in. */
    private void checkFeatures(TableSnapshot current, TableSnapshot target, List<DataFile> added) {
        Set<String> dropped = target.featuresDroppedBy(current, added);
        if (!dropped.isEmpty()) {
            throw misfit(
                    target,
                    "it needs the Delta feature " + String.join(", ", dropped)
                            + ", which has been dropped since. Choose"
                            + " another version, or add the feature again, which older readers refuse",
                    dropped.stream().map(feature -> SettingChanges.FEATURE_PREFIX + feature + "=supported"));
        }
    }

    private void checkConstraints(TableSnapshot current, TableSnapshot target, List<DataFile> added) {
        current.constraints().forEach((name, sql) -> {
            if (!sql.equals(target.constraints().get(name))) {
                findFault(sql, target, added).ifPresent(fault -> {
                    throw misfit(
                            target,
                            "the constraint " + name + ", CHECK (" + sql + "), " + fault
                                    + ". Choose another version, or first drop the constraint",
                            Stream.of(SettingChanges.CONSTRAINT_PREFIX + name + "="));
                });
            }
        });
    }

    private Optional<String> findFault(String sql, TableSnapshot target, List<DataFile> added) {
        RowFilter filter;
        try {
            filter = RowFilter.parse(sql, target.schema());
        } catch (UsageException e) {
            return Optional.of("cannot be checked on that version's columns " + target.schema());
        }
        long broken = added.stream()
                .mapToLong(file -> constraints.countBroken(target, file, filter))
                .sum();
        return broken == 0 ? Optional.empty() : Optional.of("forbids " + broken + " of the rows that would come back");
    }

    private AlluviumException misfit(TableSnapshot target, String cause, Stream<String> settings) {
        return new AlluviumException("Cannot restore version " + target.version() + " of " + table.location() + ": "
                + cause + ": "
                + ShellWords.line(Stream.concat(Stream.of("alluvium", "config", table.location()), settings)
                        .toArray()));
    }

    private AlluviumException refusal(long version, String cause) {
        return new AlluviumException("Cannot restore version " + version + " of " + table.location() + ": " + cause
                + ". The oldest usable version is "
                + RestorableVersions.of(table).oldestOfLastRun() + ".");
    }
}
