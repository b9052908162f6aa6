package io.alluvium.internal.table.rowgroups;

import io.alluvium.internal.deltalog.DataFile;
import java.io.Serializable;

/**
 * The stored rows of a file from {@code fromRow} (inclusive) to {@code toRow} (exclusive).
 *
 * @param deletedRows how many of them are deleted
 */
public record FileSlice(DataFile file, long fromRow, long toRow, long deletedRows) implements Serializable {
    public static FileSlice of(DataFile file) {
        return new FileSlice(file, 0, file.rows(), file.deletedRows());
    }

    public long liveRows() {
        return rows() - deletedRows;
    }

    public long rows() {
        return toRow - fromRow;
    }

    public boolean isWholeFile() {
        return rows() == file.rows();
    }

    /** Its share of the file's size, by rows. */
    public long sizeInBytes() {
        return isWholeFile() ? file.size() : Math.round((double) file.size() * rows() / file.rows());
    }
}
