package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.storage.TableLocation;
import java.io.Serializable;

/** A step on its way from the planner to a rewriter. Neither it nor its reply is ever stored. */
public record Order(long id, int rewriter, TableLocation table, Step step) implements Serializable {
    record Reply(long id, Outcome outcome) implements Serializable {}
}
