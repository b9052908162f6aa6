package io.alluvium.internal.cli.advise;

import static java.util.stream.Collectors.toMap;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.StoredFile;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.read.TableReader;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Finds the live files that are gone or cut short, with one listing of each folder. */
public final class LostFiles {
    private LostFiles() {}

    /** What is wrong with each, by its id. */
    public static SortedMap<String, String> of(TableSnapshot snapshot) {
        Map<String, Long> sizes = snapshot.files().stream()
                .flatMap(DataFile::storagePaths)
                .map(path -> path.substring(0, Math.max(0, path.lastIndexOf('/'))))
                .distinct()
                .toList()
                .parallelStream()
                .flatMap(folder -> list(snapshot.table(), folder).stream())
                .collect(toMap(StoredFile::path, StoredFile::size));
        SortedMap<String, String> faults = new TreeMap<>();
        for (DataFile file : snapshot.files()) {
            file.storagePaths()
                    .filter(path -> !sizes.containsKey(path))
                    .findFirst()
                    .map(path -> "The file " + snapshot.table().location() + "/" + path + " is missing.")
                    .or(() -> Long.valueOf(file.size()).equals(sizes.get(file.storagePath()))
                            ? Optional.empty()
                            : damage(snapshot, file))
                    .ifPresent(fault -> faults.put(file.id(), fault));
        }
        return faults;
    }

    private static List<StoredFile> list(Table table, String folder) {
        return table.unchecked(() -> table.storage().list(folder));
    }

    /** Another size is no proof, as a symbolic link has its own. */
    private static Optional<String> damage(TableSnapshot snapshot, DataFile file) {
        try {
            TableReader.openFile(snapshot, file).close();
            return Optional.empty();
        } catch (AlluviumException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw snapshot.table().failure(e);
        }
    }
}
