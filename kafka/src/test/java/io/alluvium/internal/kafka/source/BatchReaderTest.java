package io.alluvium.internal.kafka.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.PolledBatch;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.kafka.testing.Reading;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.sink.offsets.Fault;
import io.alluvium.internal.sink.offsets.Item;
import io.alluvium.internal.sink.offsets.Stint;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.commit.Annotate;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.metrics.groups.InternalSourceReaderMetricGroup;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatchReaderTest {
    private final MemoryCluster cluster = new MemoryCluster();
    private final MemoryLog log = cluster.create("t", 2).addIds(100);
    private final Output output = new Output();
    private final Map<String, Gauge<?>> gauges = new HashMap<>();
    private Reading reading;
    private boolean pauses;
    private Duration rest = Duration.ZERO;

    @BeforeEach
    void readFifty(@TempDir Path folder) {
        reading = Reading.upTo(Tables.create(folder.resolve("t"), Tables.IDS), cluster, log, 50);
    }

    @Test
    void aBoundedReaderBeginsAtTheTablesOffsetWithAnEmptyBatchAndEndsAtItsStop() {
        cluster.setOffsetsPerPoll(20);
        BatchReader reader = reader(80);
        reader.notifyNoMoreSplits();

        assertThat(reader.pollNext(output)).isEqualTo(InputStatus.MORE_AVAILABLE);
        assertThat(reader.pollNext(output)).isEqualTo(InputStatus.MORE_AVAILABLE);
        assertThat(reader.pollNext(output)).isEqualTo(InputStatus.END_OF_INPUT);

        assertThat(output.batches)
                .extracting(PolledBatch::from, PolledBatch::to, PolledBatch::backlog)
                .containsExactly(tuple(50L, 50L, 30L), tuple(50L, 70L, 10L), tuple(70L, 80L, 0L));
        assertThat(reader.snapshotState(1)).isEmpty();
        reader.close();
        assertThat(cluster.consumers()).singleElement().matches(consumer -> consumer.closed());
    }

    @Test
    void aHealthyReaderAsksTheClusterNothingAndShowsItsBacklog() {
        cluster.setOffsetsPerPoll(20);
        int requests = cluster.requests();

        reader(BatchConsumer.NO_STOP).pollNext(output);

        assertThat(cluster.requests()).isEqualTo(requests);
        assertThat(gauges.get("pendingRecords").getValue()).isEqualTo(30L);
        assertThat(gauges.get("alluvium.table.pendingRecords").getValue()).isEqualTo(30L);
        assertThat(gauges.get("alluvium.fetches").getValue()).isEqualTo(1.0);
    }

    @Test
    void aReaderWithNothingToReadSleepsUntilItIsGivenASplit() {
        BatchReader reader = reader(50);

        assertThat(reader.pollNext(output)).isEqualTo(InputStatus.NOTHING_AVAILABLE);
        assertThat(reader.isAvailable()).isNotDone();
        reader.addSplits(List.of(new PartitionSplit(new TopicPartition("t", 1), 0)));
        assertThat(reader.isAvailable()).isDone();
    }

    @Test
    void aLiveReaderRestsBetweenPollsOnlyWhileItsPartitionsAreSilent() {
        rest = Duration.ofMillis(100);
        BatchReader reader = reader(BatchConsumer.NO_STOP);
        IntStream.range(0, 5).forEach(poll -> reader.pollNext(output));
        cluster.setOffsetsPerPoll(1);
        log.addIds(10);

        List<Long> ends = IntStream.range(0, 5)
                .mapToObj(turn -> {
                    reader.pollNext(output);
                    return Iterables.getLast(output.batches).to();
                })
                .toList();

        assertThat(ends).containsExactly(100L, 100L, 101L, 102L, 103L);
    }

    @Test
    void aBrokerThatIsAwayRestartsABoundedJobAndALiveOneWaits() {
        BatchReader live = reader(BatchConsumer.NO_STOP);
        BatchReader bounded = reader(100);
        cluster.setAway(true);

        assertThat(IntStream.range(0, 1000).mapToObj(poll -> live.pollNext(output)))
                .containsOnly(InputStatus.MORE_AVAILABLE);
        assertThatThrownBy(() -> IntStream.range(0, 1000).forEach(poll -> bounded.pollNext(output)))
                .isInstanceOf(AlluviumException.class)
                .hasMessageContaining("does not answer");
    }

    @Test
    void retentionThatPassesTheTablesOffsetEndsTheJob() {
        log.deleteBefore(60);

        assertEnds(reader(100), "a gap of 10");
    }

    @Test
    void aDivergenceBeforeTheTablesOffsetEndsTheJob() {
        log.elect(30).addIds(70);

        assertEnds(reader(100), "diverges from the table's at offset 30");
    }

    @Test
    void aDivergenceThatOnlyTheMessagesShowEndsTheJobToo() {
        Annotate.NOTES.commit(
                reading.table(),
                attempt -> Notes.of("TEST").and(reading.offsets().progress().setPosition("t:0", 50, 1)));
        log.elect(100).elect(100);

        assertEnds(reader(100), "at an unknown offset");
    }

    @Test
    void aDivergenceInWhatWasNotCommittedOnlyRestartsIt() {
        BatchReader reader = reader(BatchConsumer.NO_STOP);
        reader.pollNext(output);
        log.elect(70).addIds(50);

        assertThatThrownBy(() -> reader.pollNext(output)).matches(failure -> !Failures.isFinal(failure));
    }

    @Test
    void anOffsetThatIsGoneIsNeverTakenForTheStart() {
        reading.expire(log);
        assertEnds(reader(100), "have vanished");

        Annotate.NOTES.commit(
                reading.table(),
                attempt -> Notes.of("TEST").and(reading.offsets().progress().forget()));
        assertEnds(reader(100), "was restored or replaced while the job ran");
    }

    @Test
    void aTableThatCannotBeReadOnFailsAloneAndItsNextStintBeginsAtItsOffset() {
        BatchReader reader = readerOfTwoTables();
        log.deleteBefore(60);

        IntStream.range(0, 3).forEach(poll -> reader.pollNext(output));

        assertThat(output.faults)
                .singleElement()
                .satisfies(item -> assertThat(item.fault().problem().toString()).contains("Topic t ", "a gap of 10"));
        assertThat(messagesOf("t")).isZero();
        assertThat(messagesOf("u")).isEqualTo(30);

        reading.reset(null, "earliest").commit(false);
        reader.addSplits(List.of(new PartitionSplit(log.partition(), BatchConsumer.NO_STOP, 1)));
        reader.pollNext(output);
        assertThat(messagesOf("t")).isEqualTo(40);
    }

    @Test
    void aDivergenceThatAPollShowsCostsTheOtherTablesOfThatPollNoMessage() {
        Annotate.NOTES.commit(
                reading.table(),
                attempt -> Notes.of("TEST").and(reading.offsets().progress().setPosition("t:0", 50, 1)));
        log.elect(100).elect(100);
        BatchReader reader = readerOfTwoTables();

        IntStream.range(0, 3).forEach(poll -> reader.pollNext(output));

        assertThat(output.faults).extracting(Item::topic).containsExactly("t");
        assertThat(messagesOf("u")).isEqualTo(30);
    }

    @Test
    void aDeniedTopicIsItsTablesFaultAndARefusedLoginEndsTheJob() {
        BatchReader reader = readerOfTwoTables();
        reader.pollNext(output);

        cluster.consumers().get(0).setPollException(new TopicAuthorizationException(Set.of("u")));
        reader.pollNext(output);
        assertThat(output.faults).extracting(Item::topic).containsExactly("u");

        cluster.consumers().get(0).setPollException(new SaslAuthenticationException("no"));
        assertThatThrownBy(() -> reader.pollNext(output)).isInstanceOf(SuppressRestartsException.class);
    }

    @Test
    void aHaltedTableIsNotFetchedAndShowsNeitherLagNorSilence() {
        cluster.setOffsetsPerPoll(20);
        BatchReader reader = reader(BatchConsumer.NO_STOP);
        reader.pollNext(output);

        Fault fault = new Fault(Problem.of("Full."), Fault.Kind.FINAL, null, false);
        reader.handleSourceEvents(Item.failed(Stint.first(reading.table().location()), "t", fault));

        assertThat(reader.pollNext(output)).isEqualTo(InputStatus.NOTHING_AVAILABLE);
        assertThat(messagesOf("t")).isEqualTo(20);
        assertThat(gauges.get("alluvium.table.pendingRecords").getValue()).isEqualTo(0L);
        assertThat(gauges.get("alluvium.fetches").getValue()).isEqualTo(Double.NaN);
    }

    private BatchReader readerOfTwoTables() {
        MemoryLog other = cluster.create("u", 1).addIds(30);
        new Reading(
                        Tables.create(reading.table().location().withSuffix("u"), TableDefinition.of(Tables.IDS)),
                        "default",
                        cluster)
                .begin("u");
        pauses = true;
        BatchReader reader = reader(BatchConsumer.NO_STOP);
        reader.addSplits(List.of(new PartitionSplit(other.partition(), BatchConsumer.NO_STOP)));
        return reader;
    }

    private int messagesOf(String topic) {
        return output.batches.stream()
                .filter(batch -> batch.partition().topic().equals(topic))
                .mapToInt(batch -> batch.records().size())
                .sum();
    }

    private void assertEnds(BatchReader reader, String words) {
        assertThatThrownBy(() -> reader.pollNext(output))
                .isInstanceOf(SuppressRestartsException.class)
                .rootCause()
                .hasMessageContaining(words);
        assertThat(output.batches).allMatch(batch -> batch.records().isEmpty());
    }

    private BatchReader reader(long stop) {
        BatchSource source = new BatchSource(
                cluster.connection(),
                1,
                rest,
                "default",
                topic -> topic.equals("t")
                        ? reading.table().location()
                        : reading.table().location().withSuffix(topic),
                pauses,
                List.of(),
                stop == BatchConsumer.NO_STOP ? metrics -> null : null);
        BatchReader reader = new BatchReader(
                source,
                cluster,
                new ReaderMetrics(InternalSourceReaderMetricGroup.mock(new Gauges("")), source.tables()),
                1 << 20);
        reader.addSplits(List.of(new PartitionSplit(log.partition(), stop)));
        return reader;
    }

    private final class Gauges extends UnregisteredMetricsGroup {
        private final String prefix;

        Gauges(String prefix) {
            this.prefix = prefix;
        }

        @Override
        public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
            gauges.put(prefix + name, gauge);
            return gauge;
        }

        @Override
        public MetricGroup addGroup(String name) {
            return new Gauges(prefix + name + ".");
        }

        @Override
        public MetricGroup addGroup(String key, String value) {
            return addGroup(key);
        }
    }

    private static final class Output implements ReaderOutput<Item<PolledBatch>> {
        final List<Item<PolledBatch>> faults = new ArrayList<>();
        final List<PolledBatch> batches = new ArrayList<>();

        @Override
        public void collect(Item<PolledBatch> item) {
            if (item.content() != null) {
                batches.add(item.content());
            } else {
                faults.add(item);
            }
        }

        @Override
        public void collect(Item<PolledBatch> batch, long timestamp) {
            collect(batch);
        }

        @Override
        public SourceOutput<Item<PolledBatch>> createOutputForSplit(String split) {
            return this;
        }

        @Override
        public void releaseOutputForSplit(String split) {}

        @Override
        public void emitWatermark(Watermark watermark) {}

        @Override
        public void markIdle() {}

        @Override
        public void markActive() {}
    }
}
