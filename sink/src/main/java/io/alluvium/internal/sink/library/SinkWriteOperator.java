package io.alluvium.internal.sink.library;

import com.google.common.base.Stopwatch;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.sink.SlotMemory;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.sink.commit.CheckedChanges;
import io.alluvium.internal.sink.metrics.CommitMetrics;
import io.alluvium.internal.sink.metrics.WriteMetrics;
import io.alluvium.internal.table.write.MemoryBudget;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Writes a user's elements, and ahead of each barrier closes its files and sends them on. It keeps no state. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class SinkWriteOperator<T> extends AbstractStreamOperator<Flushed>
        implements OneInputStreamOperator<T, Flushed>, BoundedOneInput {
    private static final long serialVersionUID = 1;

    private final SinkPlan<T> plan;
    private transient RowWriter<T> writer;
    private transient WriteMetrics writeMetrics;
    private transient long rows;
    private transient long oldestTime;

    SinkWriteOperator(SinkPlan<T> plan) {
        this.plan = plan;
    }

    @Override
    public void open() {
        MemoryBudget budget = SlotMemory.writerBudget(this, plan.memory());
        writeMetrics = new WriteMetrics(getMetricGroup(), budget);
        oldestTime = CommitMetrics.NO_TIME;
        Failures.endJobIfFinal(() -> writer = new RowWriter<>(plan.destination(), plan.format(), budget));
        if (Cadence.of(this, plan.bounded()) == Cadence.TIMER) {
            long interval = plan.commitInterval().toMillis();
            // Writers flush at the same moments, so that their files make one commit.
            long first = interval - System.currentTimeMillis() % interval;
            var unused = getProcessingTimeService().scheduleAtFixedRate(time -> flush(), first, interval);
        }
    }

    @Override
    public void processElement(StreamRecord<T> record) throws Exception {
        T element = record.getValue();
        FilterFunction<T> deletes = plan.deletes();
        boolean delete = plan.format().retracts(element) || (deletes != null && deletes.filter(element));
        try {
            writer.write(element, delete);
        } catch (RuntimeException e) {
            throw Failures.forFlink(e);
        }
        if (record.hasTimestamp()) {
            oldestTime = Math.min(oldestTime, record.getTimestamp());
        } else if (rows == 0) {
            oldestTime = System.currentTimeMillis();
        }
        rows++;
        writeMetrics.took(1, 0);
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
        if (writer != null) {
            writer.close();
        }
        super.close();
    }

    private void flush() {
        Failures.endJobIfFinal(() -> {
            Stopwatch stopwatch = Stopwatch.createStarted();
            CheckedChanges written = writer.flush();
            writeMetrics.flushed(written.changes().files(), stopwatch.elapsed());
            // Flink takes no element after the end of input, and barriers still come then.
            if (rows > 0) {
                output.collect(new StreamRecord<>(new Flushed(written, new Tally(rows, rows, 0, 0, 0), oldestTime)));
            }
        });
        rows = 0;
        oldestTime = CommitMetrics.NO_TIME;
    }
}
