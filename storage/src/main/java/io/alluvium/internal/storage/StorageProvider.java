package io.alluvium.internal.storage;

import java.util.Set;

/** A service that opens the tables whose URIs have certain schemes. */
public interface StorageProvider {
    Set<String> schemes();

    Storage open(TableLocation location);
}
