package io.alluvium.internal.jobs.ingest;

import com.google.common.collect.Lists;
import com.google.common.collect.ObjectArrays;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.flink.JobRunner;
import io.alluvium.internal.jobs.flink.JobRunner.Outcome;
import io.alluvium.internal.jobs.pipeline.IngestOptions;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.Reading;
import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.sink.offsets.Item;
import io.alluvium.internal.sink.offsets.Stint;
import io.alluvium.internal.sink.write.RowBatch;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.deadletters.Ledgers;
import io.alluvium.internal.table.deadletters.LetterWriter;
import io.alluvium.internal.table.keyed.ChangeWriter;
import io.alluvium.internal.table.keyed.KeyedMerger;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.progress.Range;
import io.alluvium.internal.table.testing.Tables;
import io.alluvium.internal.table.write.BufferPool;
import io.alluvium.internal.table.write.WriteMode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Runs ingest on a cluster in memory, with the test's own thread in place of Flink. */
public final class Pouring {
    private final MemoryCluster cluster = new MemoryCluster();
    private final List<String> notices = new CopyOnWriteArrayList<>();
    private final IngestListener listener = notice -> notices.add(notice.toString());
    private final Path folder;

    public Pouring(Path folder) {
        this.folder = folder;
    }

    public MemoryCluster cluster() {
        return cluster;
    }

    public Table table() {
        return table("t");
    }

    public Table table(String name) {
        return Table.open(TableLocation.of(folder.resolve(name)));
    }

    public List<List<Object>> rows() {
        return Tables.read(table().snapshot());
    }

    public long letters() {
        return DeadLetters.of(table().snapshot()).stream()
                .mapToLong(letters -> letters.snapshot().liveRows())
                .sum();
    }

    /** Reads to the end of the topics, with a commit for each batch. */
    @CanIgnoreReturnValue
    public Ingest.Summary catchUp(String... flags) throws Exception {
        Pipeline pipeline = pipeline(ObjectArrays.concat(flags, "--until-latest"));
        return run(pipeline, job -> pour(pipeline, (LiveRun) job.listener()));
    }

    Reading reading() {
        return new Reading(table(), "default", cluster);
    }

    /** Of the last run. */
    List<String> notices() {
        return notices;
    }

    IngestListener listener() {
        return listener;
    }

    /** Topic t into the table t, unless the flags say otherwise. An {@code @} stands for the folder. */
    Pipeline pipeline(String... flags) {
        List<String> all = Lists.newArrayList("--brokers=" + MemoryCluster.BROKERS, "--table=" + folder.resolve("t"));
        if (Stream.of(flags).noneMatch(flag -> flag.startsWith("--topic"))) {
            all.add("--topic=t");
        }
        Stream.of(flags).forEach(flag -> all.add(flag.replace("@", folder.toString())));
        return IngestOptions.parse(all.toArray(String[]::new)).pipeline();
    }

    /** Does all that precedes a job, which then reads nothing. */
    void submit(String... flags) throws Exception {
        run(pipeline(flags), job -> Outcome.DETACHED);
    }

    @CanIgnoreReturnValue
    Ingest.Summary run(Pipeline pipeline, JobRunner runner) throws Exception {
        notices.clear();
        return new Ingest(pipeline, cluster, listener).run(runner);
    }

    /** It throws a failure as Flink reports it: without the mark that forbids a restart. */
    private Outcome pour(Pipeline pipeline, LiveRun run) {
        try (KafkaCommitHooks hooks = new KafkaCommitHooks(pipeline, cluster, run, new UnregisteredMetricsGroup())) {
            for (Topic topic : pipeline.route().find(cluster)) {
                Table table = Table.open(pipeline.route().tableOf(topic.name()));
                if (table.exists()) {
                    TopicDecoder decoder = new TopicDecoder(
                            new Submission(pipeline, 1, 1, false, List.of(), Map.of(), WaitingTopics.of(List.of())),
                            topic.name(),
                            table.memory(),
                            run);
                    BatchConsumer consumer = BatchConsumer.fetching(1 << 20, cluster);
                    new Offsets(table.snapshot(), pipeline.name())
                            .of(topic.name())
                            .forEach((partition, from) -> consumer.read(
                                    partition,
                                    from,
                                    cluster.log(partition).end().offset()));
                    while (!consumer.isDone()) {
                        consumer.pollOrFail()
                                .forEach(batch -> decoder.decode(Stint.first(table.location()), batch)
                                        .forEach(item ->
                                                commit(item, new Progress(table.snapshot(), pipeline.name()), hooks)));
                        decoder.barrierPassed();
                    }
                }
            }
        } catch (SuppressRestartsException e) {
            throw (RuntimeException) e.getCause();
        }
        return Outcome.FINISHED;
    }

    private static void commit(Item<RowBatch> item, Progress before, KafkaCommitHooks hooks) {
        if (item.fault() != null) {
            throw new AlluviumException(item.fault().problem());
        }
        RowBatch batch = item.content();
        TableSnapshot snapshot = before.snapshot();
        DecodedRows decoded = batch.decoded();
        Range range = batch.range();
        hooks.checkTable(before);
        hooks.check(before, Set.of(range.name()), decoded.tally());
        Ledgers ledgers = new Ledgers(snapshot.table(), before.pipeline());
        try (BufferPool pool = new BufferPool(1 << 24);
                ChangeWriter writer = ChangeWriter.of(snapshot, WriteMode.STREAMING, pool);
                KeyedMerger merger = new KeyedMerger()) {
            LetterWriter letterWriter = new LetterWriter(snapshot.table(), before.pipeline(), pool);
            letterWriter.write(decoded.deadLetters());
            writer.write(decoded.rows(), decoded.staged().facts());
            List<DataFile> letters = letterWriter.flush();
            Notes notes = Notes.of("STREAMING UPDATE")
                    .parameter("pipeline", before.pipeline())
                    .metric(CommitInfo.PENDING_MESSAGES, batch.backlog())
                    .properties(batch.properties())
                    .and(before.setPosition(range.name(), range.to(), range.leaderEpoch()));
            TableSnapshot after = Tables.rows(snapshot.table(), List.of(writer.flush()))
                    .into(snapshot, merger)
                    .commit(
                            snapshot.table(),
                            attempt -> notes.and(ledgers.decide(
                                    attempt,
                                    letters,
                                    place -> hooks.replayProperties(before, Set.of(range.name()), place))))
                    .snapshot();
            hooks.committed(new Progress(after, before.pipeline()), decoded.tally());
            ledgers.finish(after);
        }
    }
}
