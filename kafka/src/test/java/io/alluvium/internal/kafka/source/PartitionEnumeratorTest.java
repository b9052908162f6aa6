package io.alluvium.internal.kafka.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.BatchConsumer;
import io.alluvium.internal.kafka.KafkaConnection;
import io.alluvium.internal.kafka.source.BatchSource.Discovery;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.sink.offsets.Fault;
import io.alluvium.internal.sink.offsets.Item;
import io.alluvium.internal.sink.offsets.Stint;
import io.alluvium.internal.storage.TableLocation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class PartitionEnumeratorTest {
    private static final Stint FIRST = Stint.first(TableLocation.of(Path.of("t")));
    private static final Stint SECOND = new Stint(FIRST.table(), 1);
    private static final Item<PartitionSplit> FAULT =
            Item.failed(FIRST, "t", new Fault(Problem.of("Full."), Fault.Kind.FINAL, null, false));

    private final Coordinator coordinator = new Coordinator();
    private final Finder finder = new Finder();
    private SplitEnumerator<PartitionSplit, BatchSource.State> enumerator;

    @Test
    void partitionsAreDealtInTurnAndABoundedReaderHearsThatNoMoreCome() {
        start(false, 0, 1, 2);
        register(1);
        register(0);

        assertThat(coordinator.assigned.get(0)).containsExactly(0, 2);
        assertThat(coordinator.assigned.get(1)).containsExactly(1);
        assertThat(coordinator.finished).containsExactly(1, 0);
        assertThat(coordinator.periodic).isNull();
    }

    @Test
    void aDiscoveredPartitionIsGivenOutOnceAndWaitsForItsReader() {
        start(true, 0);
        register(0);
        finder.found = splits(0, 1, 2);
        coordinator.periodic.run();
        coordinator.periodic.run();

        assertThat(coordinator.assigned.get(0)).containsExactly(0, 2);
        assertThat(coordinator.assigned.get(1)).isEmpty();
        register(1);
        assertThat(coordinator.assigned.get(1)).containsExactly(1);
        assertThat(coordinator.finished).isEmpty();
    }

    @Test
    void aRestartedReaderGetsAllOfItsPartitionsOnceWhateverFlinkHandsBack() {
        start(true, 0, 1, 2);
        register(0);
        coordinator.assigned.clear();

        enumerator.addSplitsBack(splits(2), 0);
        register(0);

        assertThat(coordinator.assigned.get(0)).containsExactly(0, 2);
    }

    @Test
    void aDiscoveryThatFailsForGoodEndsTheJobAndAnyOtherRestartsIt() throws IOException {
        start(true);

        finder.failure = new AlluviumException("Recreated.");
        assertThatThrownBy(coordinator.periodic::run).isInstanceOf(SuppressRestartsException.class);
        finder.failure = new AlluviumException(Problem.of("Away.").passing());
        assertThatThrownBy(coordinator.periodic::run).isNotInstanceOf(SuppressRestartsException.class);

        enumerator.close();
        assertThat(finder.closed).isTrue();
    }

    @Test
    void theFirstReleasesStateIsAsGoodAsNoneAndANewerOneIsRefused() throws Exception {
        BatchSource source = source(false, 0);
        SimpleVersionedSerializer<BatchSource.State> states = source.getEnumeratorCheckpointSerializer();

        enumerator = source.restoreEnumerator(coordinator, states.deserialize(1, new byte[0]));
        enumerator.start();
        register(0);

        assertThat(coordinator.assigned.get(0)).containsExactly(0);
        assertThat(states.serialize(enumerator.snapshotState(1))).isEmpty();
        assertThatThrownBy(() -> states.deserialize(states.getVersion() + 1, new byte[0]))
                .isInstanceOf(SuppressRestartsException.class)
                .rootCause()
                .hasMessageContaining("newer Alluvium");
    }

    @Test
    void aSplitReachesItsReaderUnchanged() throws IOException {
        SimpleVersionedSerializer<PartitionSplit> wire = source(false).getSplitSerializer();
        PartitionSplit split = new PartitionSplit(new TopicPartition("a.b-c", 70_000), 1L << 40);

        assertThat(wire.deserialize(wire.getVersion(), wire.serialize(split))).isEqualTo(split);
    }

    @Test
    void aFaultHaltsEveryReaderOnceAndTheNextStintGivesEachItsPartitionsAgain() {
        start(true, 0, 1);
        register(0);
        register(1);
        finder.found = splits(0, 1);

        enumerator.handleSourceEvent(0, FAULT);
        enumerator.handleSourceEvent(0, FAULT);
        coordinator.periodic.run();
        assertThat(coordinator.events.get(0)).containsExactly(FAULT);
        assertThat(coordinator.events.get(1)).containsExactly(FAULT);
        assertThat(coordinator.assigned.get(1)).containsExactly(1);

        enumerator.handleSourceEvent(0, Item.begun(SECOND, "t"));
        enumerator.handleSourceEvent(0, FAULT);
        coordinator.periodic.run();
        coordinator.periodic.run();
        assertThat(coordinator.assigned.get(0)).containsExactly(0, 0);
        assertThat(coordinator.assigned.get(1)).containsExactly(1, 1);
    }

    @Test
    void afterARestartAHaltedTableStaysUnreadAndTheCommitterHearsWhy() {
        start(true, 0);
        enumerator.handleSourceEvent(0, FAULT);

        register(0);

        assertThat(coordinator.assigned.get(0)).isEmpty();
        assertThat(coordinator.events.get(0)).containsExactly(FAULT);
    }

    private void start(boolean live, int... partitions) {
        enumerator = source(live, partitions).createEnumerator(coordinator);
        enumerator.start();
    }

    private BatchSource source(boolean live, int... partitions) {
        return new BatchSource(
                KafkaConnection.to(MemoryCluster.BROKERS),
                1,
                Duration.ZERO,
                "default",
                topic -> null,
                true,
                splits(partitions).stream()
                        .map(split -> Item.of(FIRST, "t", split))
                        .toList(),
                live ? metrics -> finder : null);
    }

    private void register(int reader) {
        coordinator.readers.put(reader, new ReaderInfo(reader, "here"));
        enumerator.addReader(reader);
    }

    private static List<PartitionSplit> splits(int... partitions) {
        return IntStream.of(partitions)
                .mapToObj(number -> new PartitionSplit(new TopicPartition("t", number), BatchConsumer.NO_STOP))
                .toList();
    }

    private static final class Finder implements Discovery {
        List<PartitionSplit> found = List.of();
        RuntimeException failure;
        boolean closed;

        @Override
        public List<Item<PartitionSplit>> discover(Function<TableLocation, Optional<Stint>> stints) {
            if (failure != null) {
                throw failure;
            }
            return stints.apply(FIRST.table()).stream()
                    .flatMap(stint -> found.stream().map(split -> Item.of(stint, "t", split)))
                    .toList();
        }

        @Override
        public void close() {
            closed = true;
        }
    }

    /** Flink's side, with two readers. */
    private static final class Coordinator implements SplitEnumeratorContext<PartitionSplit> {
        final Map<Integer, ReaderInfo> readers = new HashMap<>();
        final ListMultimap<Integer, Integer> assigned = ArrayListMultimap.create();
        final ListMultimap<Integer, SourceEvent> events = ArrayListMultimap.create();
        final List<Integer> finished = new ArrayList<>();
        Runnable periodic;

        @Override
        public int currentParallelism() {
            return 2;
        }

        @Override
        public Map<Integer, ReaderInfo> registeredReaders() {
            return readers;
        }

        @Override
        public void assignSplits(SplitsAssignment<PartitionSplit> splits) {
            splits.assignment().forEach((reader, own) -> {
                assertThat(readers).containsKey(reader);
                own.forEach(split -> assigned.put(reader, split.partition().partition()));
            });
        }

        @Override
        public void signalNoMoreSplits(int reader) {
            finished.add(reader);
        }

        @Override
        public <T> void callAsync(Callable<T> work, BiConsumer<T, Throwable> handler, long delay, long period) {
            periodic = () -> callAsync(work, handler);
        }

        @Override
        public <T> void callAsync(Callable<T> work, BiConsumer<T, Throwable> handler) {
            T result;
            try {
                result = work.call();
            } catch (Exception e) {
                handler.accept(null, e);
                return;
            }
            handler.accept(result, null);
        }

        @Override
        public SplitEnumeratorMetricGroup metricGroup() {
            return UnregisteredMetricsGroup.createSplitEnumeratorMetricGroup();
        }

        @Override
        public void sendEventToSourceReader(int reader, SourceEvent event) {
            events.put(reader, event);
        }

        @Override
        public void runInCoordinatorThread(Runnable work) {
            work.run();
        }
    }
}
