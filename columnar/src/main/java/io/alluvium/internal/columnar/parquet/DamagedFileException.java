package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.errors.AlluviumException;

/** A file's bytes arrived, but they are not valid Parquet. */
public final class DamagedFileException extends AlluviumException {
    private static final long serialVersionUID = 1;

    DamagedFileException(String file, String fault, Throwable cause) {
        super(file + " is not a sound Parquet file: " + fault + ". Replace it with a good copy.", cause);
    }
}
