package io.alluvium.internal.compaction.vacuum;

import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.compaction.vacuum.VacuumResult.Cause;
import io.alluvium.internal.compaction.vacuum.VacuumResult.Garbage;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.FileNames;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.storage.StoredFile;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/**
 * Vacuums one table.
 *
 * <p>Age alone cannot tell an orphan from a file that a slow writer is about to commit. So before deleting one, vacuum
 * commits a horizon, after which the commit loop refuses every file begun that early. Then it looks at the table again:
 * a writer has either committed by then, and its files are seen to be live, or it never will and starts over. The
 * {@link Expiry} does the same for removed files, which a restore could bring back.
 */
public final class Vacuum {
    private final Table table;
    private final Retention retention;
    private final long now;

    public Vacuum(Table table, Retention retention) {
        this.table = table;
        this.retention = retention;
        now = table.clock().millis();
    }

    /** What {@link #run} would delete. */
    public VacuumResult plan() {
        table.snapshot().checkWritable();
        return survey();
    }

    /** What can go, also from a table that only another engine may vacuum. */
    public VacuumResult survey() {
        try {
            return judge(TableFolder.list(table.snapshot()).files());
        } catch (IOException e) {
            throw table.failure(e);
        }
    }

    /** @param cancelled asked between files; stopping at any point is safe */
    public VacuumResult run(BooleanSupplier cancelled) {
        VacuumResult planned = plan();
        try {
            return delete(planned, fenceWriters(planned.garbage()), cancelled);
        } catch (IOException e) {
            throw table.failure(e);
        }
    }

    /** A file goes from written to pending to live, so they are looked for in that order. */
    private VacuumResult judge(List<StoredFile> files) throws IOException {
        Set<String> pending =
                DeadLetters.pendingPaths(table).stream().map(References::name).collect(toSet());
        TableSnapshot snapshot = table.snapshot();
        Set<String> live = References.live(snapshot);
        List<StoredFile> unused = files.stream()
                .filter(file -> !live.contains(file.name()) && !pending.contains(file.name()))
                .toList();
        Map<String, Long> removals = References.removals(snapshot);
        removals.putAll(References.searchLog(
                snapshot,
                unused.stream()
                        .filter(file -> !removals.containsKey(file.name())
                                && isPast(file.modificationTime(), retention.removed()))
                        .map(StoredFile::name)
                        .collect(toSet())));
        List<Garbage> garbage = new ArrayList<>();
        List<StoredFile> retained = new ArrayList<>();
        for (StoredFile file : unused) {
            Long removed = removals.get(file.name());
            if (removed != null ? isPast(removed, retention.removed()) : isAbandoned(file)) {
                garbage.add(new Garbage(file, removed != null ? Cause.EXPIRED : Cause.ORPHAN));
            } else {
                retained.add(file);
            }
        }
        LogCleanup.expired(snapshot, now - retention.log().toMillis())
                .forEach(file -> garbage.add(new Garbage(file, Cause.LOG)));
        return new VacuumResult(
                garbage,
                retained.size(),
                retained.stream().mapToLong(StoredFile::size).sum());
    }

    private boolean isPast(long time, Duration kept) {
        return time <= now - kept.toMillis();
    }

    /** A name from the future is spared, as a horizon there would lock out every writer until then. */
    private boolean isAbandoned(StoredFile file) {
        return isPast(file.modificationTime(), retention.orphans())
                && FileNames.creationTime(file.path()).orElse(now) <= now;
    }

    /** Returns what is still garbage once no writer can commit any of it. */
    private List<Garbage> fenceWriters(List<Garbage> garbage) throws IOException {
        Map<String, Long> fences = new HashMap<>();
        for (Garbage found : garbage) {
            if (found.cause() == Cause.ORPHAN) {
                FileNames.creationTime(found.file().path())
                        .ifPresent(time -> fences.merge(Table.VACUUM_HORIZON, time, Math::max));
            } else if (found.cause() == Cause.EXPIRED) {
                fences.put(Expiry.TRANSACTION, now - retention.removed().toMillis());
            }
        }
        if (fences.isEmpty()) {
            return garbage;
        }
        table.commit(snapshot -> raise(fences, snapshot));
        return judge(garbage.stream()
                        .filter(found -> found.cause() != Cause.LOG)
                        .map(Garbage::file)
                        .toList())
                .garbage();
    }

    /** A commit that raises none is not made. */
    private static Commit raise(Map<String, Long> fences, TableSnapshot snapshot) {
        Commit commit = Commit.of("VACUUM");
        fences.forEach((name, time) -> {
            if (snapshot.transactions().getOrDefault(name, -1L) < time) {
                commit.transaction(name, time)
                        .parameter(
                                name.substring(name.lastIndexOf('.') + 1),
                                Instant.ofEpochMilli(time).toString());
            }
        });
        return commit;
    }

    private VacuumResult delete(VacuumResult planned, List<Garbage> garbage, BooleanSupplier cancelled)
            throws IOException {
        List<Garbage> deleted = new ArrayList<>();
        Set<String> revived = new HashSet<>();
        Set<String> folders = new TreeSet<>(Comparator.reverseOrder());
        long seen = -1;
        for (Garbage found : garbage) {
            if (cancelled.getAsBoolean()) {
                break;
            }
            // Other engines know neither the horizon nor the expiry.
            TableSnapshot snapshot = table.snapshot();
            if (snapshot.version() != seen) {
                seen = snapshot.version();
                revived.addAll(References.live(snapshot));
            }
            if (!revived.contains(found.file().name())) {
                delete(found, folders);
                deleted.add(found);
            }
        }
        for (String folder : folders) {
            table.storage().delete(folder);
        }
        return new VacuumResult(deleted, planned.retainedFiles(), planned.retainedBytes());
    }

    /** @param folders gains those that may now be empty */
    private void delete(Garbage found, Set<String> folders) throws IOException {
        String folder = TableFolder.parent(found.file().path());
        table.storage().delete(found.file().path());
        if (!table.storage().isFileSystem()) {
            return;
        }
        // Hadoop's local file system, and so Spark, keeps a checksum beside each file.
        table.storage()
                .delete((folder.isEmpty() ? "." : folder + "/.") + found.file().name() + ".crc");
        for (; found.cause() != Cause.LOG && !folder.isEmpty(); folder = TableFolder.parent(folder)) {
            folders.add(folder);
        }
    }
}
