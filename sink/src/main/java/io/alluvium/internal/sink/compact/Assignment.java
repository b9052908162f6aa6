package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.Listener;
import io.alluvium.internal.compaction.PartitionFilter;
import io.alluvium.internal.table.storage.TableLocation;
import java.io.Serializable;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What a compaction job is to do.
 *
 * @param partitions for each table that is not to be compacted as a whole
 * @param listener the key in {@link #LISTENERS} of whom to tell. If the planner's JVM has none, the log is told.
 */
public record Assignment(Mode mode, int rewriters, Map<TableLocation, PartitionFilter> partitions, String listener)
        implements Serializable {
    /** How a command hears from the job that it runs on embedded Flink. */
    public static final Map<String, Listener> LISTENERS = new ConcurrentHashMap<>();
}
