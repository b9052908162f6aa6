package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.PartitionFilter;
import io.alluvium.internal.storage.TableLocation;
import java.io.Serializable;
import java.util.Map;

/**
 * What a job is to compact, and with what.
 *
 * @param name tells it from the job's other assignments; empty in a job that can have only one
 * @param rewriters how many subtasks carry out the steps, or 0 to have the planner's own do that
 * @param partitions for each table that is not to be compacted as a whole
 */
public record Assignment(String name, Mode mode, int rewriters, Map<TableLocation, PartitionFilter> partitions)
        implements Serializable {
    public static final Assignment NONE = new Assignment("", Mode.OFF, 0, Map.of());

    public static Assignment inline(String name, int rewriters) {
        return new Assignment(name, Mode.INLINE, rewriters, Map.of());
    }

    /** Savepoints and the overrides of Flink's autoscaler hold these, so they never change. */
    public String uid(String part) {
        return "compaction-" + part + (name.isEmpty() ? "" : ":" + name);
    }
}
