package io.alluvium.internal.compaction;

import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.policy.Plan;
import io.alluvium.internal.deltalog.Partition;
import io.alluvium.internal.table.TableSnapshot;
import java.util.function.Predicate;

/** What a run would do, without doing any of it. */
public final class Preview {
    private Preview() {}

    /** Every step up to the point where nothing is due, and what would then be waiting. */
    public static Plan of(TableSnapshot snapshot, Goal goal, Predicate<Partition> partitions) {
        return new Request(goal, partitions).preview(snapshot);
    }
}
