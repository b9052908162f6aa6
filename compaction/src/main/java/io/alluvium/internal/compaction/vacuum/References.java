package io.alluvium.internal.compaction.vacuum;

import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.StoredFile;
import io.alluvium.internal.table.TableSnapshot;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The data, bitmap and change files that are in use. */
final class References {
    private final Set<String> stored;
    private final Set<String> paths = new HashSet<>();
    private final Set<String> namesElsewhere = new HashSet<>();

    /** @param stored all that storage lists */
    References(List<StoredFile> stored) {
        this.stored = stored.stream().map(StoredFile::path).collect(toSet());
    }

    static Set<String> live(TableSnapshot snapshot) {
        return snapshot.files().stream().flatMap(DataFile::storagePaths).collect(toSet());
    }

    /**
     * A folder may be spelt one way in the log and another in storage, as where letter case is ignored or it is reached
     * through a link. So a path that storage does not list stands for every file of its name.
     */
    void add(Collection<String> used) {
        for (String path : used) {
            if (stored.contains(path)) {
                paths.add(path);
            } else {
                namesElsewhere.add(path.substring(path.lastIndexOf('/') + 1));
            }
        }
    }

    boolean contains(StoredFile file) {
        return paths.contains(file.path()) || namesElsewhere.contains(file.name());
    }
}
