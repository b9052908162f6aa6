package io.alluvium.internal.sink.commit;

/**
 * Names the last committable of a commit.
 *
 * @param attempt random for each start of a committer, since sequence numbers repeat after a restore
 */
record Mark(long attempt, long sequence) {
    /** The sequence number of a commit at the end of input that no checkpoint covers. */
    static final long END = Long.MAX_VALUE;
}
