package io.alluvium.internal.table.keyed;

import io.alluvium.internal.columnar.vector.StructVector;

/** The keys of every stored row of one file. A file never changes, so neither does its index. */
sealed interface KeyIndex permits RunIndex, HashIndex {
    /** Takes the next rows of the file, which hold the key's columns alone. */
    void append(StructVector rows);

    /** Returns false if this kind of index cannot serve the file. */
    boolean finish();

    void find(ChangedKeys keys, Matches matches);

    long retainedBytes();
}
