package io.alluvium.internal.jobs.status;

import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.compaction.vacuum.TableFolder;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.storage.StoredFile;
import io.alluvium.internal.table.FileNames;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Data files that are in a table's folder and not in its log. They are all that can be seen, from outside, of a job
 * that is busy with a large commit.
 *
 * @param idle since the newest was last written to
 */
public record UncommittedFiles(int count, long folders, Duration idle) {
    /** Those of our own writers that were written after some time. It lists every folder of the table. */
    static Optional<UncommittedFiles> since(Instant time, TableSnapshot snapshot) {
        Table table = snapshot.table();
        List<StoredFile> listed =
                table.unchecked(() -> TableFolder.list(snapshot).files());
        Set<String> known = Stream.concat(
                        snapshot.files().stream(),
                        snapshot.tombstones().stream().map(Tombstone::file))
                .map(DataFile::id)
                .collect(toSet());
        // Not the change feed's files, which start with an underscore and are in no list of the snapshot.
        List<StoredFile> files = listed.stream()
                .filter(file -> file.modificationTime() > time.toEpochMilli()
                        && file.name().endsWith(".parquet")
                        && !file.path().startsWith("_change_data/")
                        && FileNames.creationTime(file.path()).isPresent()
                        && !known.contains(file.path()))
                .toList();
        long folders = files.stream()
                .map(file -> file.path().substring(0, file.path().lastIndexOf('/') + 1))
                .distinct()
                .count();
        Instant now = table.clock().instant();
        return files.stream()
                .map(StoredFile::modificationTime)
                .max(Long::compare)
                .map(newest -> new UncommittedFiles(
                        files.size(), folders, Duration.ofMillis(Math.max(0, now.toEpochMilli() - newest))));
    }
}
