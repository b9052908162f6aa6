package io.alluvium.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.sink.metrics.CommitMetrics;
import io.alluvium.internal.table.progress.Range;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;

class BatchConsumerTest {
    private final MemoryCluster cluster = new MemoryCluster();
    private final MemoryLog log = cluster.create("t", 2);
    private final BatchConsumer consumer = BatchConsumer.fetching(1 << 20, cluster);

    @Property(seed = "3", tries = 100)
    void batchesTileTheRangeAndHoldEachMessageOnce(@ForAll long seed, @ForAll @IntRange(min = 1, max = 9) int perPoll) {
        Random random = new Random(seed);
        MemoryLog fresh = cluster.create("t", 1);
        cluster.setOffsetsPerPoll(perPoll);
        long from = random.nextInt(20);
        long stop = from + 1 + random.nextInt(20);
        List<Long> expected = new ArrayList<>();
        for (long offset = 0; offset < 45; offset++) {
            if (random.nextInt(3) == 0) {
                fresh.addMarker();
            } else {
                fresh.addIds(1);
                expected.add(offset);
            }
        }
        expected.removeIf(offset -> offset < from || offset >= stop);

        consumer.read(fresh.partition(), from, stop);
        List<Long> read = new ArrayList<>();
        long next = from;
        while (!consumer.isDone()) {
            PolledBatch batch = onlyBatch(consumer);
            assertThat(batch.from()).isEqualTo(next);
            next = batch.to();
            assertThat(batch.backlog()).isEqualTo(stop - next);
            batch.records().forEach(record -> read.add(record.offset()));
        }

        assertThat(next).isEqualTo(stop);
        assertThat(read).isEqualTo(expected);
    }

    @Test
    void markersAloneAreAnEmptyBatchThatMovesTheOffset() {
        log.addMarker().addMarker();
        consumer.read(log.partition(), 0, BatchConsumer.NO_STOP);

        PolledBatch batch = onlyBatch(consumer);

        assertThat(batch.range("t:0")).isEqualTo(new Range("t:0", 0, 2, 0));
        assertThat(batch.firstTime()).isEqualTo(CommitMetrics.NO_TIME);
        assertThat(consumer.poll(Duration.ZERO)).isEmpty();
    }

    @Test
    void anEmptyRangeIsDoneAtOnce() {
        consumer.read(log.partition(), 5, 5);

        assertThat(consumer.isDone()).isTrue();
    }

    @Test
    void aStopInsideAPollHasTheEpochOfTheMessageThereAndNotOfALaterOne() {
        log.addIds(5).elect(5).addIds(5);
        consumer.read(log.partition(), 0, 3);

        assertThat(onlyBatch(consumer).leaderEpoch()).isZero();
    }

    @Test
    void aMessageOfAnOlderLeaderThanThePositionsIsADivergence() {
        log.addIds(10).elect(10).elect(10);
        consumer.read(log.partition(), new Position(5, 1), BatchConsumer.NO_STOP);

        assertThatThrownBy(() -> consumer.poll(Duration.ZERO)).isInstanceOf(LogTruncationException.class);
    }

    @Test
    void aBudgetIsSharedAmongTheBrokersAndEndsAPollOfLargeMessages() {
        log.add(Collections.nCopies(10, "x".repeat(200)).toArray(String[]::new));
        BatchConsumer small = BatchConsumer.within(1000, 4, cluster);
        small.read(log.partition(), 0, 10);

        assertThat(cluster.consumerDefaults()).isEqualTo(Map.of("fetch.max.bytes", "250"));
        assertThat(onlyBatch(small).to()).isEqualTo(3);
        assertThat(small.polledBytes()).isEqualTo(600);
        assertThat(onlyBatch(small).to()).isEqualTo(6);
    }

    @Test
    void aDroppedPartitionIsNotReadAndTheOthersAre() {
        MemoryLog other = cluster.log("t", 1).addIds(2);
        consumer.read(log.addIds(2).partition(), 0, 2);
        consumer.read(other.partition(), 0, 2);
        consumer.drop(log.partition());

        assertThat(onlyBatch(consumer).partition()).isEqualTo(other.partition());
        assertThat(consumer.isDone()).isTrue();
    }

    @Test
    void aRefusalIsPutIntoWords() {
        cluster.consumers().get(0).setPollException(new TopicAuthorizationException(Set.of("t")));

        assertThatThrownBy(() -> consumer.poll(Duration.ZERO))
                .isInstanceOf(AlluviumException.class)
                .hasMessageContaining("denied access");
    }

    private static PolledBatch onlyBatch(BatchConsumer reading) {
        return Iterables.getOnlyElement(reading.pollOrFail());
    }
}
