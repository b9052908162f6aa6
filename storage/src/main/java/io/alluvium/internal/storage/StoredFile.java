package io.alluvium.internal.storage;

/**
 * A file or folder as storage lists it. A symbolic link is never listed as a folder.
 *
 * @param path relative to the table's folder
 * @param modificationTime in milliseconds since the epoch
 */
public record StoredFile(String path, long size, long modificationTime, boolean folder) {
    public String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
