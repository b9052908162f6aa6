package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.Listener;
import io.alluvium.internal.compaction.PartitionFilter;
import io.alluvium.internal.storage.TableLocation;
import java.io.Serializable;
import java.util.Map;
import org.apache.flink.util.function.SerializableSupplier;

/**
 * What a compaction job is to do.
 *
 * @param partitions for each table that is not to be compacted as a whole
 * @param listener finds whom to tell, besides the log, once the planner runs
 */
public record Assignment(
        Mode mode,
        int rewriters,
        Map<TableLocation, PartitionFilter> partitions,
        SerializableSupplier<Listener> listener)
        implements Serializable {}
