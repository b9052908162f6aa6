package io.alluvium.internal.sink.compact;

import io.alluvium.internal.sink.metrics.MetricGroups;
import io.alluvium.internal.storage.TableLocation;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;

/** What the planner has done to one table. */
record CompactionMetrics(Counter steps, Counter dropped, Counter failures, Counter rows, Counter vacuumedBytes) {
    static CompactionMetrics register(MetricGroup operator, TableLocation table) {
        MetricGroup group = MetricGroups.ofTable(operator, table);
        return new CompactionMetrics(
                group.counter("compactionSteps", new ThreadSafeSimpleCounter()),
                group.counter("compactionStepsDropped", new ThreadSafeSimpleCounter()),
                group.counter("compactionFailures", new ThreadSafeSimpleCounter()),
                group.counter("rowsRewritten", new ThreadSafeSimpleCounter()),
                group.counter("bytesVacuumed", new ThreadSafeSimpleCounter()));
    }
}
