package io.alluvium.internal.compaction.vacuum;

import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.log.DataFile;
import io.alluvium.internal.table.log.DeltaLog;
import io.alluvium.internal.table.log.Tombstone;
import io.alluvium.internal.table.storage.Storage;
import io.alluvium.internal.table.storage.StoredFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files under a table's folder that vacuum may consider: Parquet files and bitmaps, in the folders where a writer
 * puts them. Whatever else users keep there, another table included, is none of its business.
 */
public record TableFolder(List<StoredFile> files) {
    private static final Pattern DATA = Pattern.compile("[^._].*\\.parquet|deletion_vector_.*\\.bin");
    private static final String CHANGE_DATA = "_change_data";

    public static TableFolder list(TableSnapshot snapshot) throws IOException {
        // Other engines can be told to use random folders.
        Set<String> named = Stream.concat(
                        snapshot.files().stream(),
                        snapshot.tombstones().stream().map(Tombstone::file))
                .flatMap(DataFile::storagePaths)
                .map(TableFolder::parent)
                .collect(toSet());
        List<StoredFile> files = new ArrayList<>();
        collect(snapshot.table().storage(), "", named, files);
        return new TableFolder(files);
    }

    /** Empty for a file in the table's own folder. */
    static String parent(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    private static void collect(Storage storage, String folder, Set<String> named, List<StoredFile> files)
            throws IOException {
        List<StoredFile> entries = storage.list(folder);
        if (!folder.isEmpty() && entries.stream().anyMatch(entry -> entry.name().equals(DeltaLog.FOLDER))) {
            return;
        }
        for (StoredFile entry : entries) {
            if (!entry.folder()) {
                if (DATA.matcher(entry.name()).matches()) {
                    files.add(entry);
                }
            } else if (entry.name().contains("=") || entry.path().equals(CHANGE_DATA) || named.contains(entry.path())) {
                collect(storage, entry.path(), named, files);
            }
        }
    }
}
