package io.alluvium.internal.jobs.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import io.alluvium.internal.columnar.testing.Rows;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.source.PartitionSplit;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.sink.Tally;
import io.alluvium.internal.sink.write.RowBatch;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.testing.OtherEngine;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a job's discovery and its committer make of changes while it runs. */
class RunningJobTest {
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
        assertThat(discovery.discover()).isEmpty();

        cluster.grow("t", 2);

        assertThat(discovery.discover()).extracting(PartitionSplit::splitId).contains("t-1");
        assertThat(pouring.reading().next("t")).containsExactly(0L, 0L);
        assertThat(discovery.discover()).isEmpty();
    }

    @Test
    void aTopicThatWaitedForItsSchemaBeginsWhereTheSubmissionFoundIt() {
        log.addIds(3);
        TopicDiscovery discovery = discovery(List.of(), Map.of(log.partition(), 3L));
        assertThat(discovery.discover()).isEmpty();
        assertThat(discovery.discover()).isEmpty();
        assertThat(pouring.notices()).hasSize(1);

        log.addIds(2);

        assertThat(discovery.discover()).hasSize(1);
        assertThat(pouring.reading().next("t")).containsExactly(3L);
    }

    @Test
    void aRestartDoesNotUndoASettingThatWasChangedSinceTheSubmission() throws Exception {
        log.addIds(1);
        pouring.submit("--set=compaction.paused=true");
        Tables.set(pouring.table(), "compaction.paused=false");

        discovery(List.of(), Map.of(), "--set=compaction.paused=true").discover();

        assertThat(pouring.table().snapshot().settings().get(Settings.COMPACTION_PAUSED))
                .isFalse();
    }

    @Test
    void aBrokerThatIsAwayIsToldOnceAndWaitedOut() {
        log.addIds(1);
        TopicDiscovery discovery = discovery(List.of(), Map.of());
        cluster.setAway(true);

        assertThat(discovery.discover()).isEmpty();
        assertThat(discovery.discover()).isEmpty();
        assertThat(pouring.notices())
                .singleElement()
                .asString()
                .contains("does not answer")
                .endsWith("The job keeps trying.");

        cluster.setAway(false);
        assertThat(discovery.discover()).hasSize(1);
    }

    @Test
    void aRecreatedTopicEndsDiscoveryAndIsNotCommitted() throws Exception {
        log.addIds(1);
        pouring.submit();
        TopicDiscovery discovery = discovery(List.of(cluster.topic("t")), Map.of());
        cluster.create("t", 1).addIds(5);

        assertThatThrownBy(discovery::discover).hasMessageContaining("deleted and recreated");
        withHooks(hooks -> assertThatThrownBy(() -> hooks.check(progress(), Set.of("t:0"), Tally.NONE))
                .hasMessageContaining("deleted and recreated"));
    }

    @Test
    void aRestartedJobFillsAColumnThatWasRenamedSinceItsSubmission() throws Exception {
        log.addIds(1);
        pouring.submit("--set=delta.columnMapping.mode=name");
        Map<Topic, StructType> opened =
                Map.of(cluster.topic("t"), pouring.table().snapshot().schema());
        Submission submission = new Submission(pouring.pipeline(), 1, 1, List.of(), opened, Map.of());
        OtherEngine.rename(pouring.table(), "id", "number");
        BatchConsumer consumer = BatchConsumer.fetching(1 << 20, cluster);
        consumer.read(log.partition(), 0, 1);

        try (LiveRun run = LiveRun.watch(submission.pipeline(), pouring.listener(), Ticker.systemTicker())) {
            RowBatch batch = new TopicDecoder(submission, "t", pouring.table().memory(), run)
                    .decode(consumer.pollOrFail().get(0));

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

        assertThatThrownBy(discovery(List.of(), Map.of())::discover).hasMessageContaining("is fenced");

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

    private TopicDiscovery discovery(List<Topic> opened, Map<TopicPartition, Long> waiting, String... flags) {
        return new TopicDiscovery(
                new Submission(
                        pouring.pipeline(flags), 1, 1, List.of(), Maps.toMap(opened, topic -> Tables.IDS), waiting),
                cluster,
                pouring.listener());
    }

    private void withHooks(Consumer<KafkaCommitHooks> test) {
        Pipeline pipeline = pouring.pipeline();
        try (LiveRun run = LiveRun.watch(pipeline, pouring.listener(), Ticker.systemTicker());
                KafkaCommitHooks hooks = new KafkaCommitHooks(pipeline, cluster, run)) {
            test.accept(hooks);
        }
    }

    private Progress progress() {
        return pouring.reading().offsets().progress();
    }
}
