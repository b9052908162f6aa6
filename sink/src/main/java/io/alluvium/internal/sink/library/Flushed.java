package io.alluvium.internal.sink.library;

import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.sink.commit.CheckedChanges;
import java.io.Serializable;

/**
 * What a writer sends to the committer.
 *
 * @param oldestTime the least timestamp of its elements, or their time of arrival if they have none
 */
record Flushed(CheckedChanges changes, Tally tally, long oldestTime) implements Serializable {}
