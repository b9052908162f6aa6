package io.alluvium.internal.sink.compact;

import io.alluvium.internal.compaction.Listener;
import io.alluvium.internal.sink.CommitNotice;
import io.alluvium.internal.sink.TransientType;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.function.SerializableSupplier;

/**
 * Adds the compaction job's operators behind a stream that names tables.
 *
 * <pre>
 * notices ─▶ planner ─▶ rewriters ─▶ outcomes
 *               ▲                        │
 *               └──── within one JVM ────┘
 * </pre>
 *
 * <p>A Flink graph has no cycles, but the next round depends on how the last one went. So the last operator is placed
 * in the planner's JVM and hands each outcome over there, and the planner commits it. No operator keeps state, and all
 * work runs on background threads, so checkpoints pass straight through.
 */
public final class CompactionTopology {
    private CompactionTopology() {}

    /** Compacts the tables of an ingest job, beside it. */
    public static void attach(
            DataStream<CommitNotice> notices, int rewriters, SerializableSupplier<Listener> listener) {
        attach(notices, new Assignment(Mode.INLINE, rewriters, Map.of(), listener));
    }

    public static void attach(DataStream<CommitNotice> notices, Assignment assignment) {
        String channel = UUID.randomUUID().toString();
        SingleOutputStreamOperator<Messages.Order> orders = notices.transform(
                        "Compaction planner",
                        TransientType.of(Messages.Order.class),
                        new PlanOperator(assignment, channel))
                .uid("compaction-planner")
                .forceNonParallel()
                .startNewChain()
                .setBufferTimeout(0);
        SingleOutputStreamOperator<Void> outcomes = orders.partitionCustom(
                        (Integer rewriter, int count) -> rewriter % count, Messages.Order::rewriter)
                .transform(
                        "Compaction rewriter",
                        TransientType.of(Messages.Reply.class),
                        new RewriteOperator(assignment.mode()))
                .uid("compaction-rewriter")
                .setParallelism(assignment.rewriters())
                .setBufferTimeout(0)
                .global()
                .transform("Compaction outcomes", Types.VOID, new OutcomeOperator(channel))
                .uid("compaction-outcomes")
                .forceNonParallel();
        orders.getTransformation().setCoLocationGroupKey("compaction");
        outcomes.getTransformation().setCoLocationGroupKey("compaction");
    }
}
