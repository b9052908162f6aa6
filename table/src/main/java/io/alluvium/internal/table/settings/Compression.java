package io.alluvium.internal.table.settings;

/** How hard the segments of compressed rowgroups are compressed. */
public enum Compression {
    COLUMNSTORE,
    ARCHIVE,
    NONE
}
