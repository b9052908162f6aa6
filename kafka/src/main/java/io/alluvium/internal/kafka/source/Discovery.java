package io.alluvium.internal.kafka.source;

import java.util.List;

/** Finds the partitions to read while a job runs. */
public interface Discovery extends AutoCloseable {
    /** Returns partitions whose table has an offset for them; one may be returned any number of times. Blocks. */
    List<PartitionSplit> discover();

    @Override
    void close();
}
