package io.alluvium.internal.cli.advise;

import static java.util.stream.Collectors.groupingBy;

import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One column in the sampled rowgroups.
 *
 * @param share of their bytes, from 0 to 1
 * @param ranges of the rowgroups that have bounds, partition after partition
 */
public record ColumnSample(
        String name,
        double share,
        double bytesPerRow,
        List<String> encodings,
        List<String> codecs,
        List<ValueRange> ranges) {
    /** Of the pairs of rowgroups that share a partition, the share whose ranges meet. Empty if there is no pair. */
    public OptionalDouble overlap() {
        return IntStream.range(0, ranges.size())
                .boxed()
                .flatMapToInt(index -> ranges.subList(0, index).stream()
                        .filter(other ->
                                other.partition().equals(ranges.get(index).partition()))
                        .mapToInt(other -> other.meets(ranges.get(index)) ? 1 : 0))
                .average();
    }

    /** The most ranges that one partition has. */
    long mostInOnePartition() {
        return ranges.stream().collect(groupingBy(ValueRange::partition, Collectors.counting())).values().stream()
                .reduce(0L, Math::max);
    }

    /** False if no order of the rows could narrow a range. */
    boolean varies() {
        return ranges.stream().anyMatch(range -> range.from() < range.to());
    }
}
