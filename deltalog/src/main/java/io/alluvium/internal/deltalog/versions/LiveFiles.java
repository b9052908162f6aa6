package io.alluvium.internal.deltalog.versions;

import io.alluvium.internal.deltalog.DataFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A version's files by {@link DataFile#id}, oldest first. Successive versions share most of them and copy only the
 * recent changes, so that a commit does not cost as much as the table has files.
 */
final class LiveFiles {
    /** Never changed, as other versions hold it too. */
    private final Map<String, DataFile> shared;

    /** The ids of the shared files that were removed or replaced. */
    private final Set<String> hidden;

    private final Map<String, DataFile> recent;

    LiveFiles() {
        this(Map.of(), new HashSet<>(), new LinkedHashMap<>());
    }

    private LiveFiles(Map<String, DataFile> shared, Set<String> hidden, Map<String, DataFile> recent) {
        this.shared = shared;
        this.hidden = hidden;
        this.recent = recent;
    }

    /** For the next version to change. */
    LiveFiles copy() {
        return new LiveFiles(shared, new HashSet<>(hidden), new LinkedHashMap<>(recent));
    }

    /**
     * The same files, for a version to hold. Every commit copies the changes and every fold copies the files, so the
     * sum is least if the changes are folded in at about the root of the files.
     */
    LiveFiles settled() {
        long changes = (long) hidden.size() + recent.size();
        if (changes * changes <= shared.size()) {
            return this;
        }
        Map<String, DataFile> all = new LinkedHashMap<>(shared);
        hidden.forEach(all::remove);
        all.putAll(recent);
        return new LiveFiles(all, new HashSet<>(), new LinkedHashMap<>());
    }

    @Nullable
    DataFile get(String id) {
        return recent.getOrDefault(id, hidden.contains(id) ? null : shared.get(id));
    }

    int size() {
        return shared.size() - hidden.size() + recent.size();
    }

    List<DataFile> toList() {
        List<DataFile> files = new ArrayList<>(size());
        shared.forEach((id, file) -> {
            if (!hidden.contains(id)) {
                files.add(file);
            }
        });
        files.addAll(recent.values());
        return Collections.unmodifiableList(files);
    }

    void put(DataFile file) {
        String id = file.id();
        remove(id);
        recent.put(id, file);
    }

    void remove(String id) {
        recent.remove(id);
        if (shared.containsKey(id)) {
            hidden.add(id);
        }
    }

    /** Reaches at least the files that were put since the last {@link #settled}. */
    void replaceRecent(UnaryOperator<DataFile> change) {
        recent.replaceAll((id, file) -> change.apply(file));
    }
}
