package io.alluvium.internal.table;

/**
 * @param committed false if there was nothing to commit
 * @param snapshot the version that the commit made, or else the one that it was planned on
 */
public record CommitResult(boolean committed, TableSnapshot snapshot) {
    public long version() {
        return snapshot.version();
    }
}
