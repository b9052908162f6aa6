package io.alluvium.internal.sink.offsets;

import io.alluvium.internal.sink.CommitNotice;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Joins the writers' results, and commits them when the barrier has arrived from every writer. Results of an aborted
 * checkpoint wait for the next.
 *
 * <p>It assumes aligned barriers, and a source that takes its positions from the table. Then it need not wait for the
 * checkpoint to complete, and keeps no state: whichever checkpoint Flink restores, reading resumes where the last
 * commit ended.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class CommitOperator extends AbstractStreamOperator<CommitNotice>
        implements OneInputStreamOperator<WriteResult, CommitNotice>, BoundedOneInput {
    private static final long serialVersionUID = 1;

    private final TableSink sink;
    private transient CommitHooks hooks;
    private transient Map<TableLocation, TableCommitter> committers;

    CommitOperator(TableSink sink) {
        this.sink = sink;
    }

    @Override
    public void open() {
        committers = new LinkedHashMap<>();
        Failures.endJobIfFinal(() -> hooks = sink.hooks().get());
    }

    @Override
    public void processElement(StreamRecord<WriteResult> element) {
        TableCommitter committer = committers.computeIfAbsent(
                element.getValue().table(),
                table -> new TableCommitter(Table.open(table), sink.pipeline(), sink.epoch(), hooks, getMetricGroup()));
        committer.add(element.getValue());
        if (element.getValue().full()) {
            // Each range is checked against the table's position, so a commit is as safe here as at a barrier.
            Failures.endJobIfFinal(() -> output.collect(new StreamRecord<>(committer.commit())));
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        commit();
    }

    @Override
    public void endInput() {
        commit();
        Failures.endJobIfFinal(() -> committers.values().forEach(TableCommitter::finish));
    }

    @Override
    public void close() throws Exception {
        if (hooks != null) {
            committers.values().forEach(TableCommitter::abort);
            hooks.close();
        }
        super.close();
    }

    private void commit() {
        Failures.endJobIfFinal(
                () -> committers.values().forEach(table -> output.collect(new StreamRecord<>(table.commit()))));
    }
}
