package io.alluvium.internal.cli.advise;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.base.Splitter;
import io.alluvium.internal.columnar.parquet.Segment;
import io.alluvium.internal.columnar.vector.Values;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One column in the sampled rowgroups.
 *
 * @param share of their bytes, from 0 to 1
 * @param ranges of the rowgroups that have bounds, partition after partition
 * @param overlap of the pairs of rowgroups that share a partition, the share whose ranges meet; null if there is no pair
 */
public record ColumnSample(
        String name,
        double share,
        double bytesPerRow,
        List<String> encodings,
        List<String> codecs,
        List<ValueRange> ranges,
        @Nullable Double overlap) {
    /**
     * The column's bounds in one rowgroup.
     *
     * @param from where the minimum lies on a scale that the column's ranges share: its value, or a string's rank
     */
    public record ValueRange(String partition, String min, String max, double from, double to) {}

    private record Placed(String partition, Segment segment) {
        ValueRange range(List<String> strings) {
            Object min = segment.min();
            Object max = segment.max();
            return new ValueRange(
                    partition,
                    String.valueOf(min),
                    String.valueOf(max),
                    position(min, strings),
                    position(max, strings));
        }
    }

    /** Largest first. */
    static List<ColumnSample> allOf(List<Sampler.Part> parts) {
        Map<String, List<Placed>> columns = parts.stream()
                .flatMap(part -> part.segments().stream().map(segment -> new Placed(part.partition(), segment)))
                .collect(groupingBy(placed -> placed.segment.column(), LinkedHashMap::new, Collectors.toList()));
        long rows = parts.stream().mapToLong(Sampler.Part::rows).sum();
        long bytes = columns.values().stream().mapToLong(ColumnSample::bytes).sum();
        return columns.values().stream()
                .map(segments -> of(segments, rows, bytes))
                .sorted(comparingDouble(ColumnSample::share).reversed())
                .toList();
    }

    private static ColumnSample of(List<Placed> segments, long allRows, long allBytes) {
        double bytes = (double) bytes(segments);
        List<ValueRange> ranges = ranges(segments);
        return new ColumnSample(
                segments.get(0).segment.column(),
                bytes / Math.max(1, allBytes),
                bytes / Math.max(1, allRows),
                distinct(segments, Segment::encoding),
                distinct(segments, Segment::codec),
                ranges,
                overlap(ranges));
    }

    /** The most ranges that one partition has. */
    long mostInOnePartition() {
        return ranges.stream().collect(groupingBy(ValueRange::partition, Collectors.counting())).values().stream()
                .reduce(0L, Math::max);
    }

    /** False if no order of the rows could narrow a range. */
    boolean varies() {
        return ranges.stream().anyMatch(range -> range.from < range.to);
    }

    private static long bytes(List<Placed> segments) {
        return segments.stream().mapToLong(placed -> placed.segment.bytes()).sum();
    }

    private static List<String> distinct(List<Placed> segments, Function<Segment, String> names) {
        return segments.stream()
                .flatMap(placed -> Splitter.on(',').omitEmptyStrings().splitToStream(names.apply(placed.segment)))
                .distinct()
                .sorted()
                .toList();
    }

    private static @Nullable Double overlap(List<ValueRange> ranges) {
        long pairs = 0;
        double meeting = 0;
        for (int index = 0; index < ranges.size(); index++) {
            ValueRange range = ranges.get(index);
            for (ValueRange other : ranges.subList(0, index)) {
                if (other.partition.equals(range.partition)) {
                    pairs++;
                    meeting += range.from <= other.to && other.from <= range.to ? 1 : 0;
                }
            }
        }
        return pairs == 0 ? null : meeting / pairs;
    }

    private static List<ValueRange> ranges(List<Placed> segments) {
        List<String> strings = segments.stream()
                .flatMap(placed -> Stream.of(placed.segment.min(), placed.segment.max()))
                .filter(String.class::isInstance)
                .map(String::valueOf)
                .distinct()
                .sorted()
                .toList();
        return segments.stream()
                .map(placed -> placed.range(strings))
                .filter(range -> Double.isFinite(range.from) && Double.isFinite(range.to))
                .toList();
    }

    /** NaN for a bound that is unknown, or of a type that has no scale. */
    private static double position(@Nullable Object bound, List<String> strings) {
        if (bound instanceof Number number) {
            return number.doubleValue();
        }
        if (bound instanceof String text) {
            return Collections.binarySearch(strings, text);
        }
        if (bound instanceof LocalDate date) {
            return (double) date.toEpochDay();
        }
        Object time = bound instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : bound;
        return time instanceof Instant instant ? (double) Values.micros(instant) : Double.NaN;
    }
}
