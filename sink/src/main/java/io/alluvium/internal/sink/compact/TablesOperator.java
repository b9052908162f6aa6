package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.Summary;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.storage.TableLocation;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** The planner of the compaction job, whose input names the tables. */
final class TablesOperator extends PlanOperator<TableLocation> {
    private static final long serialVersionUID = 1;

    TablesOperator(Assignment assignment) {
        super(assignment);
    }

    @Override
    public void processElement(StreamRecord<TableLocation> table) {
        watch(table.getValue(), false);
    }

    @Override
    public void endInput() throws InterruptedException {
        int failures = makeLastPasses();
        if (assignment.mode() == Mode.ONCE && failures > 0) {
            throw Failures.forFlink(new AlluviumException(Summary.describeFailures(failures)));
        }
    }
}
