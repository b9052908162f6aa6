package io.alluvium.internal.kafka.source;

import io.alluvium.internal.kafka.source.BatchSource.Discovery;
import io.alluvium.internal.sink.Failures;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Deals partitions out to the readers in turn. A reader that registers has nothing, be it new or restarted, and is sent
 * all of its own. Discovery runs on Flink's worker thread, and everything else on the coordinator's.
 */
final class PartitionEnumerator implements SplitEnumerator<PartitionSplit, BatchSource.State> {
    private static final Duration DISCOVERY_INTERVAL = Duration.ofSeconds(2);

    private final BatchSource source;
    private final SplitEnumeratorContext<PartitionSplit> context;
    private final Map<PartitionSplit, Integer> readers = new LinkedHashMap<>();
    private @Nullable Discovery discovery;

    PartitionEnumerator(BatchSource source, SplitEnumeratorContext<PartitionSplit> context) {
        this.source = source;
        this.context = context;
    }

    @Override
    public void start() {
        deal(source.splits());
        if (source.discovery() != null) {
            discovery = source.discovery().apply(context.metricGroup());
            context.callAsync(discovery::discover, this::discovered, 0, DISCOVERY_INTERVAL.toMillis());
        }
    }

    @Override
    public void addReader(int reader) {
        readers.forEach((split, owner) -> {
            if (owner == reader) {
                context.assignSplit(split, reader);
            }
        });
        if (source.discovery() == null) {
            context.signalNoMoreSplits(reader);
        }
    }

    @Override
    public void addSplitsBack(List<PartitionSplit> splits, int reader) {}

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {}

    @Override
    public BatchSource.State snapshotState(long checkpointId) {
        return new BatchSource.State();
    }

    @Override
    public void close() {
        if (discovery != null) {
            discovery.close();
        }
    }

    private void discovered(@Nullable List<PartitionSplit> splits, @Nullable Throwable failure) {
        if (splits == null) {
            throw Failures.forFlink(new IllegalStateException("Discovery failed", failure));
        }
        deal(splits);
    }

    private void deal(List<PartitionSplit> splits) {
        for (PartitionSplit split : splits) {
            int reader = readers.size() % context.currentParallelism();
            if (readers.putIfAbsent(split, reader) == null
                    && context.registeredReaders().containsKey(reader)) {
                context.assignSplit(split, reader);
            }
        }
    }
}
