package io.alluvium.internal.table.settings;

import io.alluvium.internal.columnar.parquet.WriteOptions;

/** How hard the segments of compressed rowgroups are compressed. */
public enum Compression {
    COLUMNSTORE,
    ARCHIVE,
    NONE;

    public WriteOptions options() {
        return switch (this) {
            case COLUMNSTORE -> WriteOptions.COLUMNSTORE;
            case ARCHIVE -> WriteOptions.ARCHIVE;
            case NONE -> WriteOptions.NONE;
        };
    }
}
