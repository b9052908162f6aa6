package io.alluvium.internal.compaction.vacuum;

import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Tombstone;
import io.alluvium.internal.deltalog.features.Features;
import io.alluvium.internal.deltalog.versions.DeltaLog;
import io.alluvium.internal.storage.StoredFile;
import io.alluvium.internal.table.TableSnapshot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files under a table's folder that vacuum may consider: those that the log names, and Parquet files and bitmaps in
 * the folders where a writer puts them. Whatever else users keep there, another table included, is none of its business.
 */
public final class TableFolder {
    static final String CHANGE_DATA = "_change_data";

    private static final Pattern DATA = Pattern.compile("[^._].*\\.parquet|deletion_vector_.*\\.bin");
    private static final Pattern RANDOM_PREFIX = Pattern.compile("[A-Za-z0-9]+");

    private final TableSnapshot snapshot;
    private final List<StoredFile> files = new ArrayList<>();
    private final Set<String> named;
    private final Set<String> holdNamed;
    private final Set<String> leadToNamed = new HashSet<>();

    private TableFolder(TableSnapshot snapshot) {
        this.snapshot = snapshot;
        Stream<DataFile> removed = snapshot.tombstones().stream().map(Tombstone::file);
        named = Stream.concat(snapshot.files().stream(), removed)
                .flatMap(DataFile::storagePaths)
                .collect(toSet());
        holdNamed = named.stream().map(TableFolder::parent).collect(toSet());
        for (String folder : holdNamed) {
            for (String above = folder; !above.isEmpty(); above = parent(above)) {
                leadToNamed.add(above);
            }
        }
    }

    public static TableFolder list(TableSnapshot snapshot) throws IOException {
        TableFolder folder = new TableFolder(snapshot);
        folder.collect("", true);
        return folder;
    }

    public List<StoredFile> files() {
        return files;
    }

    /** Empty for a file in the table's own folder. */
    static String parent(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    /** @param forData whether a writer puts its files here */
    private void collect(String folder, boolean forData) throws IOException {
        List<StoredFile> entries = snapshot.table().storage().list(folder);
        if (!folder.isEmpty() && entries.stream().anyMatch(entry -> entry.name().equals(DeltaLog.FOLDER))) {
            return;
        }
        for (StoredFile entry : entries) {
            if (!entry.folder()) {
                if (named.contains(entry.path())
                        || (forData && DATA.matcher(entry.name()).matches())) {
                    files.add(entry);
                }
            } else if (holdNamed.contains(entry.path()) || (forData && isWritersFolder(entry))) {
                collect(entry.path(), true);
            } else if (leadToNamed.contains(entry.path())) {
                collect(entry.path(), false);
            }
        }
    }

    /** Other engines use random folders when told to or when they map columns, which the log forgets with their last tombstone. */
    private boolean isWritersFolder(StoredFile folder) {
        Map<String, String> properties = snapshot.properties();
        boolean random = Boolean.parseBoolean(properties.get("delta.randomizeFilePrefixes"))
                || snapshot.uses(Features.COLUMN_MAPPING);
        String length = properties.getOrDefault("delta.randomPrefixLength", "2");
        String path = folder.path();
        return folder.name().contains("=")
                || path.equals(CHANGE_DATA)
                || (random && RANDOM_PREFIX.matcher(path).matches() && length.equals(Integer.toString(path.length())));
    }
}
