package io.alluvium.internal.sink.write;

import com.google.common.base.Stopwatch;
import io.alluvium.internal.errors.Wording;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.sink.SlotOperator;
import io.alluvium.internal.sink.metrics.MetricGroups;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.TableWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.MetricNames;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/** Fills rowgroup buffers, and ahead of each barrier closes its files and sends them on. Nothing outlives a barrier. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
public final class WriteOperator<T> extends SlotOperator<T, WriteResult> implements BoundedOneInput {
    private static final long serialVersionUID = 1;

    private final SerializableFunction<WriteOperator<T>, Batcher<T>> batchers;
    private final String pipeline;
    private final @Nullable Long memory;
    private final Wording wording;

    private transient BufferPool buffers;
    private transient Counter rowsTaken;
    private transient Counter lettersTaken;
    private transient Counter bytesSent;
    private transient volatile long flushMillis;
    private transient Map<TableLocation, TableOutput> outputs;
    private transient Batcher<T> batcher;

    /**
     * @param pipeline owns the dead letters
     * @param memory the bytes that all writers' buffers share, or null for a share of each one's slot
     */
    public WriteOperator(
            SerializableFunction<WriteOperator<T>, Batcher<T>> batchers,
            String pipeline,
            @Nullable Long memory,
            Wording wording) {
        this.batchers = batchers;
        this.pipeline = pipeline;
        this.memory = memory;
        this.wording = wording;
    }

    @Override
    public void open() {
        int writers = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
        buffers = own(new BufferPool(memory(), memory == null ? null : memory / writers));
        registerMetrics(getMetricGroup());
        outputs = new LinkedHashMap<>();
        Failures.endJobIfFinal(wording, () -> batcher = batchers.apply(this));
    }

    @Override
    public void processElement(StreamRecord<T> element) throws Exception {
        try {
            batcher.add(element);
        } catch (RuntimeException e) {
            throw Failures.forFlink(wording, e);
        }
    }

    /** For the {@link Batcher}. */
    public void write(RowBatch batch) {
        TableOutput table = outputs.computeIfAbsent(
                batch.table().table().location(),
                location -> own(new TableOutput(batch.table(), pipeline, buffers, TableWriter.MAX_OPEN_PARTITIONS)));
        table.makeRoomFor(batch).ifPresent(this::send);
        table.write(batch);
        rowsTaken.inc(batch.decoded().tally().rows());
        lettersTaken.inc(batch.decoded().tally().deadLetters());
    }

    /** Closes the files and sends them on. A {@link Batcher} may ask for that where no barrier will. */
    public void flush() {
        Failures.endJobIfFinal(wording, () -> {
            Stopwatch stopwatch = Stopwatch.createStarted();
            batcher.drain();
            outputs.values().forEach(table -> send(table.flush()));
            flushMillis = stopwatch.elapsed().toMillis();
        });
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        flush();
    }

    @Override
    public void endInput() {
        flush();
    }

    private void send(WriteResult result) {
        result.rows().changes().files().forEach(file -> bytesSent.inc(file.size()));
        output.collect(new StreamRecord<>(result));
    }

    /** Over all tables, and under the names that Flink's own sinks use where there are such. */
    private void registerMetrics(MetricGroup group) {
        rowsTaken = group.counter(MetricNames.NUM_RECORDS_SEND);
        lettersTaken = group.counter(MetricNames.NUM_RECORDS_SEND_ERRORS);
        bytesSent = group.counter(MetricNames.NUM_BYTES_SEND);
        group.gauge(MetricNames.CURRENT_SEND_TIME, () -> flushMillis);
        MetricGroups.own(group).gauge("bufferBytes", buffers::held);
        MetricGroups.own(group).gauge("bufferLimitBytes", buffers::limit);
    }

    /** Makes one writer's batches of a stream's elements. For the task's thread. */
    public interface Batcher<T> {
        void add(StreamRecord<T> element) throws Exception;

        /** Writes what it has held back, as the files are about to be closed. */
        default void drain() {}
    }
}
