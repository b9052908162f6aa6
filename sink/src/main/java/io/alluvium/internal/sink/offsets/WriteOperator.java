package io.alluvium.internal.sink.offsets;

import com.google.common.base.Stopwatch;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.sink.SlotMemory;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.sink.metrics.WriteMetrics;
import io.alluvium.internal.sink.write.RowBatch;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.write.MemoryBudget;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Fills rowgroup buffers, and ahead of each barrier closes its files and sends them on. Nothing outlives a barrier. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class WriteOperator extends AbstractStreamOperator<WriteResult>
        implements OneInputStreamOperator<RowBatch, WriteResult>, BoundedOneInput {
    private static final long serialVersionUID = 1;

    private final TableSink sink;
    private transient MemoryBudget budget;
    private transient WriteMetrics writeMetrics;
    private transient Map<TableLocation, TableOutput> outputs;

    WriteOperator(TableSink sink) {
        this.sink = sink;
    }

    @Override
    public void open() {
        budget = SlotMemory.writerBudget(this, sink.memory());
        writeMetrics = new WriteMetrics(getMetricGroup(), budget);
        outputs = new LinkedHashMap<>();
    }

    @Override
    public void processElement(StreamRecord<RowBatch> element) {
        RowBatch batch = element.getValue();
        Failures.endJobIfFinal(() -> {
            TableOutput table = outputs.computeIfAbsent(
                    batch.table(), location -> new TableOutput(Table.open(location), sink.pipeline(), budget));
            Stopwatch stopwatch = Stopwatch.createStarted();
            table.makeRoomFor(batch).ifPresent(result -> {
                writeMetrics.flushed(result.changes().files(), stopwatch.elapsed());
                output.collect(new StreamRecord<>(result));
            });
            table.write(batch);
        });
        Tally tally = batch.decoded().tally();
        writeMetrics.took(tally.rows(), tally.deadLetters());
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        flush();
    }

    @Override
    public void endInput() {
        flush();
    }

    @Override
    public void close() throws Exception {
        if (outputs != null) {
            outputs.values().forEach(TableOutput::abort);
            outputs.clear();
        }
        super.close();
    }

    private void flush() {
        Stopwatch stopwatch = Stopwatch.createStarted();
        List<DataFile> files = new ArrayList<>();
        Failures.endJobIfFinal(() -> {
            for (TableOutput table : outputs.values()) {
                WriteResult result = table.flush();
                files.addAll(result.changes().files());
                output.collect(new StreamRecord<>(result));
            }
        });
        writeMetrics.flushed(files, stopwatch.elapsed());
    }
}
