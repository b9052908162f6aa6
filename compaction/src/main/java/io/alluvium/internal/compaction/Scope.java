package io.alluvium.internal.compaction;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.FileTags.Deltastore;
import io.alluvium.internal.table.rowgroups.Transition;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The files that one run is about: those of some partitions whose rows were there when it began. */
final class Scope {
    private final Instant start;
    private final Predicate<Partition> partitions;
    private final Set<String> old;
    private final Set<String> written = new HashSet<>();
    private long version;

    Scope(TableSnapshot snapshot, Instant start, Predicate<Partition> partitions) {
        this.start = start;
        this.partitions = partitions;
        old = snapshot.files().stream().map(DataFile::id).collect(toCollection(HashSet::new));
        version = snapshot.version();
    }

    Instant start() {
        return start;
    }

    /** The ids of the files that the run has committed. */
    Set<String> written() {
        return written;
    }

    void addWritten(List<DataFile> files) {
        files.forEach(file -> written.add(file.id()));
    }

    boolean contains(DataFile file) {
        return partitions.test(file.partition())
                && (old.contains(file.id()) || written.contains(file.id()) || holdsOlderRows(file));
    }

    /** Takes in the files to which other writers have moved rows that the run has yet to write, up to this version. */
    void follow(TableSnapshot snapshot) {
        while (version < snapshot.version()) {
            snapshot.table().entry(++version).ifPresent(this::follow);
        }
    }

    private void follow(LogEntry entry) {
        Set<String> kept = entry.added().stream().map(DataFile::id).collect(toSet());
        Set<Partition> affected = entry.removed().stream()
                .map(Tombstone::file)
                .filter(file -> !kept.contains(file.id()) && !written.contains(file.id()) && contains(file))
                .map(DataFile::partition)
                .collect(toSet());
        entry.added().stream()
                .filter(file -> affected.contains(file.partition()) && (!entry.dataChange() || mayBeCopy(file)))
                .forEach(file -> old.add(file.id()));
    }

    /** An upsert's new rows are no copy. Taking those in would keep the run going for as long as the stream. */
    private static boolean mayBeCopy(DataFile file) {
        FileTags tags = FileTags.of(file).orElse(null);
        return tags == null
                || (tags instanceof FileTags.Compressed compressed
                        && compressed.rowgroups().get(0).transition() == Transition.REORG_NORMAL);
    }

    /** True of what another compactor makes of the same rows meanwhile, which may have to be taken further. */
    private boolean holdsOlderRows(DataFile file) {
        if (FileTags.of(file).orElse(null) instanceof FileTags.Compressed tags) {
            return tags.rowgroups().stream().anyMatch(rowgroup -> rowgroup.closedTime() <= start.toEpochMilli());
        }
        return Deltastore.of(file).firstArrival() <= start.toEpochMilli();
    }
}
