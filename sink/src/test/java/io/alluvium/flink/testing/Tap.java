package io.alluvium.flink.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;

/** An unbounded source of the numbers from 0 on, as far as the test lets it. Only Flink's state knows its position. */
public final class Tap extends RichParallelSourceFunction<Long> implements CheckpointedFunction {
    private static final long serialVersionUID = 1;

    /** A lane holds every sixth number, and moves whole when the source is rescaled. */
    private static final int LANES = 6;

    private static final Set<Long> SENT = ConcurrentHashMap.newKeySet();
    private static volatile long limit;
    private static volatile boolean ends;

    private transient ListState<Long> state;
    private transient List<Long> nextOfLane;
    private volatile boolean cancelled;

    /** Starts shut. */
    public static DataStream<Long> in(StreamExecutionEnvironment environment) {
        limit = 0;
        ends = false;
        return environment.addSource(new Tap(), Types.LONG).uid("tap");
    }

    /** Lets the numbers from {@code from} to {@code to} (exclusive) through, and returns once they are. */
    public static void pour(Flink job, long from, long to) {
        SENT.clear();
        limit = to;
        job.until(() -> SENT.stream().filter(number -> number >= from).count() == to - from);
    }

    public static void endAt(long end) {
        limit = end;
        ends = true;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        state = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("lanes", Types.LONG));
        nextOfLane = new ArrayList<>();
        state.get().forEach(nextOfLane::add);
        var task = getRuntimeContext().getTaskInfo();
        for (long lane = task.getIndexOfThisSubtask();
                lane < LANES && !context.isRestored();
                lane += task.getNumberOfParallelSubtasks()) {
            nextOfLane.add(lane);
        }
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        state.update(nextOfLane);
    }

    @Override
    public void run(SourceContext<Long> out) throws InterruptedException {
        boolean last = false;
        while (!cancelled && !last) {
            last = ends;
            for (int lane = 0; lane < nextOfLane.size(); lane++) {
                for (long next = nextOfLane.get(lane); next < limit; next += LANES) {
                    synchronized (out.getCheckpointLock()) {
                        out.collect(next);
                        nextOfLane.set(lane, next + LANES);
                    }
                    SENT.add(next);
                }
            }
            Thread.sleep(5);
        }
    }

    @Override
    public void cancel() {
        cancelled = true;
    }
}
