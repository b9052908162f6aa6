package io.alluvium.internal.sink.offsets;

import io.alluvium.internal.errors.Wording;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.sink.compact.Assignment;
import io.alluvium.internal.sink.compact.PlanOperator;
import io.alluvium.internal.sink.metrics.CommitMetrics;
import io.alluvium.internal.sink.write.WriteResult;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.util.LinkedHashMap;
import java.util.Map;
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
final class CommitOperator extends PlanOperator<WriteResult> {
    private static final long serialVersionUID = 1;

    private final TableSink sink;
    private transient CommitHooks hooks;
    private transient Map<TableLocation, TableCommitter> committers;

    CommitOperator(TableSink sink, Assignment compaction) {
        super(compaction, Wording.COMMAND_LINE);
        this.sink = sink;
    }

    @Override
    public void open() throws Exception {
        super.open();
        committers = new LinkedHashMap<>();
        Failures.endJobIfFinal(() -> hooks = own(sink.hooks().apply(getMetricGroup())));
    }

    @Override
    public void processElement(StreamRecord<WriteResult> element) {
        WriteResult result = element.getValue();
        TableCommitter committer = committers.computeIfAbsent(result.table(), this::open);
        committer.add(result);
        if (result.full()) {
            // Each range is checked against the table's position, so a commit is as safe here as at a barrier.
            commit(result.table(), committer);
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        committers.forEach(this::commit);
    }

    @Override
    public void endInput() throws InterruptedException {
        committers.forEach(this::commit);
        makeLastPasses();
        Failures.endJobIfFinal(() -> committers.values().forEach(TableCommitter::finish));
    }

    private TableCommitter open(TableLocation location) {
        Table table = Table.open(location, memory());
        return own(new TableCommitter(table, sink.pipeline(), sink.epoch(), hooks, CommitMetrics.of(this, table)));
    }

    private void commit(TableLocation table, TableCommitter committer) {
        Failures.endJobIfFinal(() -> watch(table, committer.commit().lagging()));
    }
}
