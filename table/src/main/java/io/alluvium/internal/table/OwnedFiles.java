package io.alluvium.internal.table;

import io.alluvium.internal.deltalog.DataFile;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Files of a table that no version names, with one owner: first their writer, and then the operation that commits them.
 * Nothing else but vacuum deletes a table's files. Safe for several threads.
 */
public final class OwnedFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OwnedFiles.class);

    private final Table table;
    private final Set<String> paths = ConcurrentHashMap.newKeySet();

    public OwnedFiles(Table table) {
        this.table = table;
    }

    /** Call it before the file is created, so that a part of one goes too. */
    public void add(String storagePath) {
        paths.add(storagePath);
    }

    public void addAll(Collection<DataFile> files) {
        files.forEach(file -> add(file.storagePath()));
    }

    public boolean contains(String storagePath) {
        return paths.contains(storagePath);
    }

    /** Leaves the files so far to their next owner. */
    public void handOver() {
        paths.clear();
    }

    /** A file that resists is left to vacuum: this follows commits too, which nothing may report as failed. */
    public void deleteAllBut(Set<String> needed) {
        // An interrupt that is still pending would stop the clean-up.
        boolean interrupted = Thread.interrupted();
        for (String path : List.copyOf(paths)) {
            try {
                if (!needed.contains(path) && paths.remove(path)) {
                    table.storage().delete(path);
                }
            } catch (IOException | RuntimeException | Error e) {
                LOG.warn("Could not delete the uncommitted file {} of {}: {}", path, table.location(), e.toString());
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Deletes all that have not been handed over. More can be added afterwards. */
    @Override
    public void close() {
        deleteAllBut(Set.of());
    }
}
