package io.alluvium.internal.sink.metrics;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.write.BufferPool;
import java.time.Duration;
import java.util.List;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.MetricNames;

/** One writer's metrics, over all its tables, under the names that Flink's own sinks use. For the task's thread. */
public final class WriteMetrics {
    private final Counter rows;
    private final Counter deadLetters;
    private final Counter bytes;
    private volatile long flushMillis;

    public WriteMetrics(MetricGroup operator, BufferPool buffers) {
        rows = operator.counter(MetricNames.NUM_RECORDS_SEND);
        deadLetters = operator.counter(MetricNames.NUM_RECORDS_SEND_ERRORS);
        bytes = operator.counter(MetricNames.NUM_BYTES_SEND);
        operator.gauge(MetricNames.CURRENT_SEND_TIME, () -> flushMillis);
        MetricGroups.own(operator).gauge("bufferBytes", buffers::held);
        MetricGroups.own(operator).gauge("bufferLimitBytes", buffers::limit);
    }

    /** Call once for a batch. */
    public void took(long newRows, long newDeadLetters) {
        rows.inc(newRows);
        deadLetters.inc(newDeadLetters);
    }

    /** @param files all that were written since the last barrier */
    public void flushed(List<DataFile> files, Duration took) {
        bytes.inc(files.stream().mapToLong(DataFile::size).sum());
        flushMillis = took.toMillis();
    }
}
