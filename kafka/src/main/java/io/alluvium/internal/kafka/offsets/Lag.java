package io.alluvium.internal.kafka.offsets;

import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Progress;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * How far a table is behind its topics.
 *
 * @param partitions those of the topics that can be read on
 * @param problems for each of the others, why not and what to do
 */
public record Lag(List<PartitionLag> partitions, List<Problem> problems) {
    /** Of every pipeline. The snapshot should have been taken just now, since ages are counted up to this call. */
    public static Lag of(TableSnapshot snapshot, Cluster cluster) {
        return of(snapshot, Progress.pipelines(snapshot), cluster);
    }

    public static Lag of(TableSnapshot snapshot, Collection<String> pipelines, Cluster cluster) {
        return new LagProbe(snapshot, cluster).measure(pipelines);
    }

    public long messages() {
        return partitions.stream().mapToLong(PartitionLag::messages).sum();
    }

    /** That of the oldest unread message, so a quiet topic has none however long ago the last commit was. */
    public Duration age() {
        return oldest().map(PartitionLag::age).orElse(Duration.ZERO);
    }

    /** Where the oldest unread message is. */
    public Optional<PartitionLag> oldest() {
        return partitions.stream().filter(lag -> lag.messages() > 0).max(Comparator.comparing(PartitionLag::age));
    }
}
