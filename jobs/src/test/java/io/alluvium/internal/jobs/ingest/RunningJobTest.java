package io.alluvium.internal.jobs.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import com.google.common.collect.ObjectArrays;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.jobs.flink.JobRunner.Outcome;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.source.PartitionSplit;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.sink.offsets.Fault;
import io.alluvium.internal.sink.offsets.Item;
import io.alluvium.internal.sink.offsets.Stint;
import io.alluvium.internal.sink.write.RowBatch;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.testing.ManualClock;
import io.alluvium.internal.table.testing.OtherEngine;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a job's discovery and its committer make of changes while it runs. */
class RunningJobTest {
    private static final String[] TWO_TABLES = {"--topic=t,u", "--table=@/{topic}"};

    private final ManualClock clock = new ManualClock();
    private Pouring pouring;
    private MemoryCluster cluster;
    private MemoryLog log;

    @BeforeEach
    void createTopic(@TempDir Path folder) {
        pouring = new Pouring(folder);
        cluster = pouring.cluster();
        log = cluster.create("t", 1);
    }

    @Test
    void aNewPartitionHasItsOffsetInTheTableBeforeItIsGivenOutOnce() throws Exception {
        log.addIds(1);
        pouring.submit();
        TopicDiscovery discovery = discovery(List.of(cluster.topic("t")), Map.of());
        assertThat(discover(discovery)).isEmpty();

        cluster.grow("t", 2);

        assertThat(discover(discovery))
                .extracting(item -> item.content().splitId())
                .contains("t-1");
        assertThat(pouring.reading().next("t")).containsExactly(0L, 0L);
        assertThat(discover(discovery)).isEmpty();
    }

    @Test
    void aTopicThatWaitedForItsSchemaBeginsWhereTheSubmissionFoundIt() {
        log.addIds(3);
        TopicDiscovery discovery = discovery(List.of(), Map.of(log.partition(), 3L));
        assertThat(discover(discovery)).isEmpty();
        assertThat(discover(discovery)).isEmpty();
        assertThat(pouring.notices()).hasSize(1);

        log.addIds(2);

        assertThat(discover(discovery)).hasSize(1);
        assertThat(pouring.reading().next("t")).containsExactly(3L);
    }

    @Test
    void aRestartDoesNotUndoASettingThatWasChangedSinceTheSubmission() throws Exception {
        log.addIds(1);
        pouring.submit("--set=compaction.paused=true");
        Tables.set(pouring.table(), "compaction.paused=false");

        discover(discovery(List.of(), Map.of(), "--set=compaction.paused=true"));

        assertThat(pouring.table().snapshot().settings().get(Settings.COMPACTION_PAUSED))
                .isFalse();
    }

    @Test
    void aBrokerThatIsAwayIsToldOnceAndWaitedOut() {
        log.addIds(1);
        TopicDiscovery discovery = discovery(List.of(), Map.of());
        cluster.setAway(true);

        assertThat(discover(discovery)).isEmpty();
        assertThat(discover(discovery)).isEmpty();
        assertThat(pouring.notices())
                .singleElement()
                .asString()
                .contains("does not answer")
                .endsWith("The job keeps trying.");

        cluster.setAway(false);
        assertThat(discover(discovery)).hasSize(1);
    }

    @Test
    void aRecreatedTopicEndsDiscoveryAndIsNotCommitted() throws Exception {
        log.addIds(1);
        pouring.submit();
        TopicDiscovery discovery = discovery(List.of(cluster.topic("t")), Map.of());
        cluster.create("t", 1).addIds(5);

        assertThatThrownBy(() -> discover(discovery)).hasMessageContaining("deleted and recreated");
        withHooks(hooks -> assertThatThrownBy(() -> hooks.check(progress(), Set.of("t:0"), Tally.NONE))
                .hasMessageContaining("deleted and recreated"));
    }

    @Test
    void aRestartedJobFillsAColumnThatWasRenamedSinceItsSubmission() throws Exception {
        log.addIds(1);
        pouring.submit("--set=delta.columnMapping.mode=name");
        Map<Topic, StructType> opened =
                Map.of(cluster.topic("t"), pouring.table().snapshot().schema());
        Submission submission =
                new Submission(pouring.pipeline(), 1, 1, false, List.of(), opened, WaitingTopics.of(List.of()));
        OtherEngine.rename(pouring.table(), "id", "number");
        BatchConsumer consumer = BatchConsumer.fetching(1 << 20, cluster);
        consumer.read(log.partition(), 0, 1);

        try (LiveRun run = LiveRun.watch(submission.pipeline(), pouring.listener(), Ticker.systemTicker())) {
            RowBatch batch = new TopicDecoder(submission, "t", pouring.table().memory(), run)
                    .decode(
                            Stint.first(pouring.table().location()),
                            consumer.pollOrFail().get(0))
                    .get(0)
                    .content();

            assertThat(batch.decoded().rows().schema().names()).containsExactly("number");
            assertThat(Rows.toList(batch.decoded().rows())).containsExactly(List.of(0L));
        }
    }

    @Test
    void aFencedJobOpensNoPartition() throws Exception {
        log.addIds(1);
        pouring.submit();
        pouring.reading().reset(null, "earliest").commit(false);
        cluster.grow("t", 2);

        assertThatThrownBy(() -> discover(discovery(List.of(), Map.of()))).hasMessageContaining("is fenced");

        assertThat(pouring.reading().next("t")).hasSize(1);
    }

    @Test
    void aFloodThatIsSpreadOverTheWritersIsSeenByTheCommitter() throws Exception {
        log.addIds(1);
        pouring.submit();

        withHooks(hooks -> {
            hooks.check(progress(), Set.of("t:0"), new Tally(1200, 600, 600, 0, 0));
            assertThatThrownBy(() -> hooks.check(progress(), Set.of("t:0"), new Tally(1200, 599, 601, 0, 0)))
                    .hasMessageStartingWith("601 of 1200");
        });
    }

    @Test
    void anotherEnginesRestoreBetweenTwoCommitsEndsTheJob() throws Exception {
        log.addIds(5);
        pouring.catchUp();

        withHooks(hooks -> {
            hooks.checkTable(progress());
            assertThatCode(() -> pouring.reading().restoreAsSpark(0)).doesNotThrowAnyException();
            assertThatThrownBy(() -> hooks.checkTable(progress())).hasMessageContaining("another engine's RESTORE");
        });
    }

    @Test
    void aRecreatedTopicIsItsTablesFaultAndIsOpenedAgainOnceItIsReset() throws Exception {
        log.addIds(1);
        cluster.create("u", 1).addIds(1);
        pouring.submit(TWO_TABLES);
        TopicDiscovery discovery = discovery(List.of(cluster.topic("t")), Map.of(), TWO_TABLES);
        cluster.create("t", 1).addIds(5);

        List<Item<PartitionSplit>> found = discover(discovery);
        assertThat(found)
                .extracting(Item::topic, item -> item.fault() != null)
                .containsExactly(tuple("t", true), tuple("u", false));
        assertThat(discovery.discover(table -> Optional.empty())).isEmpty();

        pouring.reading().reset(null, "earliest").commit(false);
        assertThat(discover(discovery))
                .singleElement()
                .extracting(item -> item.fault().kind())
                .isEqualTo(Fault.Kind.FENCED);
        Annotate.NOTES.commit(
                pouring.table(), attempt -> Notes.of("RESUME").and(progress().lift(1)));
        assertThat(discovery.discover(table -> Optional.of(new Stint(table, 1))))
                .hasSize(2)
                .allMatch(item -> item.content() != null);
    }

    @Test
    void aTopicThatStaysGoneIsItsTablesFault() throws Exception {
        log.addIds(1);
        cluster.create("u", 1).addIds(1);
        TopicDiscovery discovery = discovery(List.of(), Map.of(), TWO_TABLES);
        assertThat(discover(discovery)).hasSize(2);

        cluster.delete("u");
        assertThat(discover(discovery)).isEmpty();
        clock.advance(Duration.ofMinutes(1));

        assertThat(discover(discovery))
                .singleElement()
                .extracting(item -> item.fault().problem())
                .asString()
                .contains("Topic u is gone");
    }

    @Test
    void theMessagesBeforeABadOneAreGivenWithoutTheColumnsOfThoseAfterIt() throws Exception {
        log.addIds(2);
        cluster.create("u", 1).addIds(1);
        Pipeline pipeline = pouring.pipeline(ObjectArrays.concat(TWO_TABLES, "--primary-key=id"));
        pouring.run(pipeline, job -> Outcome.DETACHED);
        log.add("{}", "{\"id\":5,\"later\":1}");
        BatchConsumer consumer = BatchConsumer.fetching(1 << 20, cluster);
        consumer.read(log.partition(), 0, 4);
        PolledBatch batch = consumer.pollOrFail().get(0);
        Stint stint = Stint.first(pouring.table().location());

        try (LiveRun run = LiveRun.watch(pipeline, pouring.listener(), Ticker.systemTicker())) {
            Submission submission =
                    new Submission(pipeline, 1, 1, false, List.of(), Map.of(), WaitingTopics.of(List.of()));
            TopicDecoder decoder =
                    new TopicDecoder(submission, "t", pouring.table().memory(), run);
            List<Item<RowBatch>> items = decoder.decode(stint, batch);

            assertThat(items).hasSize(2);
            assertThat(items.get(0).content().range().to()).isEqualTo(2);
            assertThat(Rows.toList(items.get(0).content().decoded().rows())).containsExactly(List.of(0L), List.of(1L));
            assertThat(items.get(1).fault().problem().toString())
                    .contains("offset 2")
                    .endsWith("--topic t --to 0=3");
            assertThat(decoder.decode(stint, batch)).isEmpty();
        }
    }

    private static List<Item<PartitionSplit>> discover(TopicDiscovery discovery) {
        return discovery.discover(table -> Optional.of(Stint.first(table)));
    }

    private TopicDiscovery discovery(List<Topic> opened, Map<TopicPartition, Long> starts, String... flags) {
        TopicPlan plan = new TopicPlan(
                cluster.topic("t"), pouring.table(), starts, starts, Map.of(), new TopicPlan.Waiting(Map.of()));
        WaitingTopics waiting = WaitingTopics.of(starts.isEmpty() ? List.of() : List.of(plan));
        return new TopicDiscovery(
                new Submission(
                        pouring.pipeline(flags),
                        1,
                        1,
                        false,
                        List.of(),
                        Maps.toMap(opened, topic -> Tables.IDS),
                        waiting),
                cluster,
                pouring.listener(),
                clock);
    }

    private void withHooks(Consumer<KafkaCommitHooks> test) {
        Pipeline pipeline = pouring.pipeline();
        try (LiveRun run = LiveRun.watch(pipeline, pouring.listener(), Ticker.systemTicker());
                KafkaCommitHooks hooks = new KafkaCommitHooks(pipeline, cluster, run, new UnregisteredMetricsGroup())) {
            test.accept(hooks);
        }
    }

    private Progress progress() {
        return pouring.reading().offsets().progress();
    }
}
