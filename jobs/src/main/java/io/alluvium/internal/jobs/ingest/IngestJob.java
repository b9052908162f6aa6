package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.flink.FlinkJob;
import io.alluvium.internal.jobs.flink.FlinkOptions;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.source.BatchSource;
import io.alluvium.internal.kafka.source.Discovery;
import io.alluvium.internal.sink.TransientType;
import io.alluvium.internal.sink.offsets.TableSink;
import io.alluvium.internal.sink.write.RowBatch;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SerializableFunction;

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
            throw new UsageException(
                    Problem.of("Give %s instead of %s.", Option.COMMIT_INTERVAL, Option.FLINK.with(intervalKey)));
        }
        Configuration configuration = FlinkOptions.requiring(execution.flink(), REQUIRED, "committing exactly once");
        configuration.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, execution.commitInterval());
        if (execution.parallelism() != null) {
            configuration.set(CoreOptions.DEFAULT_PARALLELISM, execution.parallelism());
        }
        return configuration;
    }

    static FlinkJob of(Submission submission, Configuration configuration, LiveRun run) {
        return new FlinkJob(
                "Alluvium: ingest " + submission.pipeline().route(),
                configuration,
                environment -> build(environment, submission),
                run);
    }

    private static void build(StreamExecutionEnvironment environment, Submission submission) {
        Pipeline pipeline = submission.pipeline();
        KafkaConnection kafka = pipeline.kafka();
        SerializableFunction<MetricGroup, Discovery> discovery = metrics ->
                new TopicDiscovery(submission, KafkaCluster.ofRunningJob(kafka), LiveRun.find(metrics, pipeline));
        BatchSource source = new BatchSource(
                kafka,
                submission.brokerCount(),
                pipeline.name(),
                pipeline.route()::tableOf,
                submission.splits(),
                pipeline.until() == null ? discovery : null);
        DataStream<RowBatch> rows = environment
                .fromSource(source, WatermarkStrategy.noWatermarks(), "kafka", TransientType.of(PolledBatch.class))
                .uid("alluvium-source")
                .transform("decode", TransientType.of(RowBatch.class), new DecodeOperator(submission))
                .uid("alluvium-decode");
        TableSink sink = new TableSink(
                pipeline.name(),
                submission.epoch(),
                pipeline.execution().memory(),
                metrics -> new KafkaCommitHooks(
                        pipeline, KafkaCluster.ofRunningJob(kafka), LiveRun.find(metrics, pipeline)));
        sink.attach(rows, pipeline.execution().inlineCompaction());
    }
}
