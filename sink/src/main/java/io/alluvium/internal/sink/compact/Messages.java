package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.storage.TableLocation;
import java.io.Serializable;

/** What passes between the planner and the rewriters. None of it is ever stored. */
final class Messages {
    private Messages() {}

    record Order(long id, int rewriter, TableLocation table, Step step) implements Serializable {}

    record Reply(long id, Outcome outcome) implements Serializable {}
}
