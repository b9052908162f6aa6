package io.alluvium.internal.compaction.policy;

/** Who asks for a plan, which decides how much the policy does. */
public enum Goal {
    /** The job: whatever the table's settings make due. */
    COMPACT("COMPACT"),
    /** The job as its input ends: only the moves and consolidations, which keep the deltastore short. */
    TIDY_DELTASTORE("COMPACT"),
    /** Compresses closed rowgroups whatever the delay, purges, and merges all that can be merged. */
    REORGANIZE("REORGANIZE"),
    /** As {@link #REORGANIZE}, with the open rowgroups. */
    COMPRESS_ALL("REORGANIZE"),
    /** As few files as the target size allows, with no compressed rowgroup of ours encoded again but to cluster or reorder it. */
    OPTIMIZE("OPTIMIZE"),
    REBUILD("REBUILD"),
    REBUILD_ARCHIVE("REBUILD");

    private final String operation;

    Goal(String operation) {
        this.operation = operation;
    }

    /** The name of its commits in the history. */
    public String operation() {
        return operation;
    }

    /** The job has a next pass for whatever one misses. A command has to see its work through. */
    public boolean isCommand() {
        return this != COMPACT && this != TIDY_DELTASTORE;
    }

    boolean reorganizes() {
        return this == REORGANIZE || this == COMPRESS_ALL;
    }

    boolean rebuilds() {
        return this == REBUILD || this == REBUILD_ARCHIVE;
    }
}
