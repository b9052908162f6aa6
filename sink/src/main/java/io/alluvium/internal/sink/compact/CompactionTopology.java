package io.alluvium.internal.sink.compact;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.compaction.Summary;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Wording;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.sink.TransientType;
import io.alluvium.internal.storage.TableLocation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Adds a planner to a job, and its rewriters behind it.
 *
 * <pre>
 * planner ─▶ rewriters ─▶ outcomes
 *    ▲                        │
 *    └──── within one slot ───┘
 * </pre>
 *
 * <p>A Flink graph has no cycles, but the next round depends on how the last one went. So the last operator is placed
 * in the planner's slot and hands each outcome over there, and the planner commits it. An operator coordinator could not
 * do that: Flink holds its events back from a checkpoint's start until the planner has taken part, which a planner in
 * its last passes does not. Compaction keeps no state and runs on background threads, so checkpoints pass straight
 * through.
 */
public final class CompactionTopology {
    private CompactionTopology() {}

    /** The compaction job on its own, behind a stream that names its tables. */
    public static void standalone(DataStream<TableLocation> tables, Assignment assignment) {
        attach(tables, "Compaction planner", assignment.uid("planner"), new TablesOperator(assignment));
    }

    /** Returns the last operator that it has added. */
    @CanIgnoreReturnValue
    public static <I> DataStream<?> attach(DataStream<I> input, String name, String uid, PlanOperator<I> planner) {
        Assignment assignment = planner.assignment;
        SingleOutputStreamOperator<Order> orders = input.transform(name, TransientType.of(Order.class), planner)
                .uid(uid)
                .forceNonParallel()
                .startNewChain();
        if (assignment.rewriters() == 0) {
            return orders;
        }
        SingleOutputStreamOperator<Order.Reply> replies = TransientType.send(
                        orders.setBufferTimeout(0), new ToRewriter())
                .transform("Compaction rewriter", TransientType.of(Order.Reply.class), new RewriteOperator())
                .uid(assignment.uid("rewriter"))
                .setParallelism(assignment.rewriters())
                .setBufferTimeout(0);
        SingleOutputStreamOperator<Void> outcomes = TransientType.gather(replies)
                .transform("Compaction outcomes", Types.VOID, new OutcomeOperator(assignment))
                .uid(assignment.uid("outcomes"))
                .forceNonParallel();
        orders.getTransformation().setCoLocationGroupKey(uid);
        outcomes.getTransformation().setCoLocationGroupKey(uid);
        return outcomes;
    }

    /** Flink's {@code partitionCustom} would rule out unaligned checkpoints for the whole job. */
    private static final class ToRewriter extends GlobalPartitioner<Order> {
        private static final long serialVersionUID = 1;

        @Override
        public int selectChannel(SerializationDelegate<StreamRecord<Order>> order) {
            return order.getInstance().getValue().rewriter() % numberOfChannels;
        }
    }

    /** The planner of the compaction job, whose input names the tables. */
    private static final class TablesOperator extends PlanOperator<TableLocation> {
        private static final long serialVersionUID = 1;

        TablesOperator(Assignment assignment) {
            super(assignment, Wording.COMMAND_LINE);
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
}
