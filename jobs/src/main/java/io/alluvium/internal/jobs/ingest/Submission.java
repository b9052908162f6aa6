package io.alluvium.internal.jobs.ingest;

import com.google.common.collect.Comparators;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.flink.FlinkOptions;
import io.alluvium.internal.jobs.flink.JobRunner.FlinkJob;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.KafkaCluster;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.source.BatchSource;
import io.alluvium.internal.kafka.source.BatchSource.Discovery;
import io.alluvium.internal.kafka.source.PartitionSplit;
import io.alluvium.internal.schemas.json.JsonFraming;
import io.alluvium.internal.schemas.rows.Evolution;
import io.alluvium.internal.sink.offsets.Item;
import io.alluvium.internal.sink.offsets.TableSink;
import io.alluvium.internal.sink.write.RowBatch;
import io.alluvium.internal.storage.TableLocation;
import java.io.Serializable;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SerializableFunction;

/**
 * The ingest job as it is submitted, which stays the same however often it restarts.
 *
 * @param scatters whether a batch's rows go to several partitions or routes
 * @param first the faults of the topics that could not be opened, and then the splits of the others
 * @param opened the topics whose tables have their offsets, each with the columns that its table had then
 * @param waiting the topics that are not opened yet, with where they are to start
 */
record Submission(
        Pipeline pipeline,
        long epoch,
        int brokerCount,
        boolean scatters,
        List<Item<PartitionSplit>> first,
        Map<Topic, StructType> opened,
        WaitingTopics waiting)
        implements Serializable {
    private static final int MOST_COLUMNS_OF_SHORT_MESSAGES = 64;
    private static final Duration LONGEST_REST = Duration.ofMillis(500);

    /** The protocol rests on these, so they override a cluster's defaults and a user may not change them. */
    private static final Map<String, String> REQUIRED = Map.of(
            "execution.runtime-mode", "STREAMING",
            "execution.checkpointing.mode", "EXACTLY_ONCE",
            "execution.checkpointing.unaligned.enabled", "false",
            "execution.checkpointing.checkpoints-after-tasks-finish", "true",
            "pipeline.operator-chaining.enabled", "true");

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

    /** The tables that could not be opened. */
    List<TableLocation> paused() {
        return first.stream()
                .filter(item -> item.fault() != null)
                .map(Item::table)
                .toList();
    }

    FlinkJob job(Configuration configuration, LiveRun run) {
        return new FlinkJob("Alluvium: ingest " + pipeline.route(), configuration, this::build, run);
    }

    /** A poll should be decoded before it has left the processor's cache, unless its rows scatter over many buffers. */
    private KafkaConnection withPollSize(KafkaConnection kafka) {
        boolean longMessages = pipeline.decoding().decoder().format().encoding().equals(JsonFraming.ENCODING)
                || opened.values().stream()
                        .anyMatch(columns -> Evolution.width(columns) > MOST_COLUMNS_OF_SHORT_MESSAGES);
        return scatters ? kafka : kafka.withDefaults(Map.of("max.poll.records", longMessages ? "512" : "2048"));
    }

    /** The operator ids are part of every savepoint, and must never change. */
    private void build(StreamExecutionEnvironment environment) {
        KafkaConnection kafka = pipeline.kafka();
        SerializableFunction<MetricGroup, Discovery> discovery = metrics -> new TopicDiscovery(
                this, KafkaCluster.ofRunningJob(kafka), LiveRun.find(metrics, pipeline), Clock.systemUTC());
        BatchSource source = new BatchSource(
                withPollSize(kafka),
                brokerCount,
                Comparators.min(pipeline.execution().commitInterval().dividedBy(10), LONGEST_REST),
                pipeline.name(),
                pipeline.route()::tableOf,
                pipeline.pausesTables(),
                first,
                pipeline.until() == null ? discovery : null);
        DataStream<Item<RowBatch>> rows = environment
                .fromSource(source, WatermarkStrategy.noWatermarks(), "kafka", Item.<PolledBatch>type())
                .uid(TableSink.SOURCE_UID)
                .transform("decode", Item.<RowBatch>type(), new DecodeOperator(this))
                .uid("alluvium-decode");
        TableSink sink = new TableSink(
                pipeline.name(),
                epoch,
                pipeline.execution().memory(),
                pipeline.pausesTables(),
                pipeline.until() != null,
                metrics -> new KafkaCommitHooks(
                        pipeline, KafkaCluster.ofRunningJob(kafka), LiveRun.find(metrics, pipeline), metrics));
        sink.attach(rows, pipeline.execution().inlineCompaction());
    }
}
