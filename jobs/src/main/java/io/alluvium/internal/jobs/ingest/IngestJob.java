package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.compaction.Listener;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.flink.FlinkJob;
import io.alluvium.internal.jobs.flink.FlinkOptions;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.source.BatchSource;
import io.alluvium.internal.kafka.source.PartitionSplit;
import io.alluvium.internal.sink.TransientType;
import io.alluvium.internal.sink.offsets.TableSink;
import io.alluvium.internal.sink.write.RowBatch;
import io.alluvium.internal.storage.TableLocation;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The ingest job as Flink sees it. The operator ids are part of every savepoint, and must never change. */
final class IngestJob {
    /** The protocol rests on these, so they override a cluster's defaults and a user may not change them. */
    private static final Map<String, String> REQUIRED = Map.of(
            "execution.runtime-mode", "STREAMING",
            "execution.checkpointing.mode", "EXACTLY_ONCE",
            "execution.checkpointing.unaligned.enabled", "false",
            "execution.checkpointing.checkpoints-after-tasks-finish", "true",
            "pipeline.operator-chaining.enabled", "true");

    private IngestJob() {}

    static Configuration configuration(Pipeline.Execution execution) {
        String intervalKey = CheckpointingOptions.CHECKPOINTING_INTERVAL.key();
        if (execution.flink().containsKey(intervalKey)) {
            throw new UsageException("Give --commit-interval instead of --flink " + intervalKey + ".");
        }
        Configuration configuration = FlinkOptions.requiring(execution.flink(), REQUIRED, "committing exactly once");
        configuration.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, execution.commitInterval());
        if (execution.parallelism() != null) {
            configuration.set(CoreOptions.DEFAULT_PARALLELISM, execution.parallelism());
        }
        return configuration;
    }

    static FlinkJob of(Submission submission, List<PartitionSplit> splits, Configuration configuration) {
        return new FlinkJob(
                "Alluvium: ingest " + submission.pipeline().route(),
                configuration,
                environment -> build(environment, submission, splits),
                failuresTo(LiveRun.find(submission.id())));
    }

    private static void build(
            StreamExecutionEnvironment environment, Submission submission, List<PartitionSplit> splits) {
        Pipeline pipeline = submission.pipeline();
        DataStream<RowBatch> rows = environment
                .fromSource(
                        new BatchSource(
                                pipeline, submission.brokerCount(), splits, () -> new TopicDiscovery(submission)),
                        WatermarkStrategy.noWatermarks(),
                        "kafka",
                        TransientType.of(PolledBatch.class))
                .uid("alluvium-source")
                .transform("decode", TransientType.of(RowBatch.class), new DecodeOperator(submission))
                .uid("alluvium-decode");
        TableSink sink = new TableSink(
                pipeline.name(),
                submission.epoch(),
                pipeline.execution().memory(),
                metrics -> new KafkaCommitHooks(submission));
        sink.attach(rows, pipeline.execution().inlineCompaction());
    }

    private static Listener failuresTo(LiveRun run) {
        return new Listener() {
            @Override
            public void failed(TableLocation table, String message) {
                run.notice("Compaction of " + table + " will try again. " + message);
            }
        };
    }
}
