package io.alluvium.internal.compaction;

import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.partition.Partition;
import io.alluvium.internal.table.rowgroups.FileTags;
import io.alluvium.internal.table.rowgroups.FileTags.Deltastore;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The files that one run is about: those of some partitions whose rows were there when it began. */
final class Scope {
    private final Instant start;
    private final Predicate<Partition> partitions;
    private final Set<String> initial;
    private final Set<String> written = new HashSet<>();

    Scope(TableSnapshot snapshot, Instant start, Predicate<Partition> partitions) {
        this.start = start;
        this.partitions = partitions;
        initial = snapshot.files().stream().map(DataFile::id).collect(toSet());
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
                && (initial.contains(file.id()) || written.contains(file.id()) || holdsOlderRows(file));
    }

    /** True of what another compactor makes of the same rows meanwhile, which may have to be taken further. */
    private boolean holdsOlderRows(DataFile file) {
        if (FileTags.of(file).orElse(null) instanceof FileTags.Compressed tags) {
            return tags.rowgroups().stream().anyMatch(rowgroup -> rowgroup.closedTime() <= start.toEpochMilli());
        }
        return Deltastore.of(file).firstArrival() <= start.toEpochMilli();
    }
}
