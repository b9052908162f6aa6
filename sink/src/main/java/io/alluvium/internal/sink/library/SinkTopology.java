package io.alluvium.internal.sink.library;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.sink.FlinkRelease;
import io.alluvium.internal.sink.TransientType;
import io.alluvium.internal.sink.rows.RowFormat;
import io.alluvium.internal.table.TableSnapshot;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.jspecify.annotations.Nullable;

/** Adds writers and one committer behind a stream. Savepoints hold the operator ids, so those never change. */
public final class SinkTopology {
    private SinkTopology() {}

    public static String committerUid(String sink) {
        return "alluvium-sink-commit:" + sink;
    }

    /**
     * @param leftOut the columns of the format that a statement gives no value
     * @param deletes picks the elements that delete their key, besides those that say so themselves
     * @throws UsageException if the options or the rows do not suit the table
     */
    @CanIgnoreReturnValue
    public static <T> DataStreamSink<Void> attach(
            DataStream<T> stream,
            RowFormat<T> format,
            Set<String> leftOut,
            @Nullable FilterFunction<T> deletes,
            SinkOptions options,
            String uid) {
        FlinkRelease.running().checkSupported();
        Destination destination;
        TableSnapshot table;
        try {
            destination = options.destination(format.schema(), leftOut);
            table = destination.preview(format);
        } catch (AlluviumException e) {
            throw new UsageException(withoutFlags(String.valueOf(e.getMessage())), e.getCause());
        }
        List<String> key = table.primaryKey().columns();
        if (deletes != null && key.isEmpty()) {
            throw new UsageException("deleteWhen needs a primary key, and " + destination.location() + " has none.");
        }
        SinkPlan<T> plan = new SinkPlan<>(
                destination,
                format,
                deletes == null ? null : stream.getExecutionEnvironment().clean(deletes),
                options.memory,
                options.commitInterval,
                options.inlineCompaction,
                options.acceptDuplicates,
                isBounded(stream),
                table.version(),
                UUID.randomUUID());
        SingleOutputStreamOperator<Flushed> writers = (key.isEmpty() ? stream : byKey(stream, format, key))
                .transform(
                        "Write " + destination.location(),
                        TransientType.of(Flushed.class),
                        new SinkWriteOperator<>(plan))
                .uid("alluvium-sink-write:" + uid);
        if (options.parallelism != null) {
            writers.setParallelism(options.parallelism);
        } else {
            Transformation<T> input = stream.getTransformation();
            writers.getTransformation().setParallelism(input.getParallelism(), input.isParallelismConfigured());
        }
        return commit(writers, plan, uid);
    }

    /** The table's messages speak of the commands' flags. The sink's options have those names, or no counterpart. */
    private static String withoutFlags(String message) {
        return message.replaceAll(" with --(columns|schema)", "")
                .replaceAll("--(partition-by|primary-key|sequence-by|evolution)", "$1")
                .replace("--storage", "storage options");
    }

    private static boolean isBounded(DataStream<?> stream) {
        return stream.getTransformation().getTransitivePredecessors().stream()
                .noneMatch(step ->
                        step instanceof WithBoundedness source && source.getBoundedness() != Boundedness.BOUNDED);
    }

    /** The result is no keyed stream, as batch mode would sort that, and lose the order of a key's changes. */
    private static <T> DataStream<T> byKey(DataStream<T> stream, RowFormat<T> format, List<String> key) {
        return new DataStream<>(
                stream.getExecutionEnvironment(),
                stream.keyBy(format.hashOf(key), Types.INT).getTransformation());
    }

    private static DataStreamSink<Void> commit(DataStream<Flushed> files, SinkPlan<?> plan, String uid) {
        // A barrier must not overtake the files that it closed. Ahead of the writers it may.
        GlobalPartitioner<Flushed> aligned = new GlobalPartitioner<>();
        aligned.disableUnalignedCheckpoints();
        return new DataStream<>(
                        files.getExecutionEnvironment(),
                        new PartitionTransformation<>(files.getTransformation(), aligned))
                .transform("Commit " + plan.destination().location(), Types.VOID, new SinkCommitOperator(plan))
                .uid(committerUid(uid))
                .forceNonParallel()
                .sinkTo(new DiscardingSink<>())
                .name("End")
                .uid("alluvium-sink-end:" + uid)
                .setParallelism(1);
    }
}
