package io.alluvium.internal.table.storage;

/** A service that opens the tables whose URIs have one scheme. */
public interface StorageProvider {
    String scheme();

    Storage open(TableLocation location);
}
