package io.alluvium.internal.table;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.deltalog.DataFile;
import java.util.List;

/**
 * What an operation makes of one version of a table.
 *
 * @param removed each as that version has it, with its deletion vector
 * @param changeFiles those of the change data feed
 * @param schemas those that the table's schema grows to hold
 */
public record Actions(
        List<DataFile> added,
        List<DataFile> removed,
        List<DataFile> changeFiles,
        List<StructType> schemas,
        Notes notes) {
    /** The metric of the rows that are deleted or replaced. */
    public static final String DELETED_ROWS = "numDeletedRows";

    public static Actions of(List<DataFile> added, List<DataFile> removed, Notes notes) {
        return new Actions(added, removed, List.of(), List.of(), notes);
    }

    public Actions with(Notes more) {
        return new Actions(added, removed, changeFiles, schemas, notes.and(more));
    }

    public boolean hasFiles() {
        return !added.isEmpty() || !removed.isEmpty();
    }

    public long addedRows() {
        return added.stream().mapToLong(DataFile::liveRows).sum();
    }

    public long removedRows() {
        return removed.stream().mapToLong(DataFile::liveRows).sum();
    }
}
