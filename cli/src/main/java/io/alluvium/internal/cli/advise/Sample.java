package io.alluvium.internal.cli.advise;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.base.Splitter;
import io.alluvium.internal.columnar.parquet.Segment;
import io.alluvium.internal.deltalog.Partition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What the footers of some rowgroups say.
 *
 * @param columns largest first
 * @param compressed false if the table has only delta files, which were sampled instead
 * @param faults a message for each file that could not be read, by its id
 */
public record Sample(List<ColumnSample> columns, int rowgroups, boolean compressed, Map<String, String> faults) {
    /** One Parquet row group. */
    record Part(Partition partition, long rows, List<Segment> segments) {}

    record Placed(Partition partition, Segment segment) {}

    static List<ColumnSample> columnsOf(List<Part> parts) {
        Map<String, List<Placed>> columns = parts.stream()
                .flatMap(part -> part.segments.stream().map(segment -> new Placed(part.partition, segment)))
                .collect(groupingBy(placed -> placed.segment.column(), LinkedHashMap::new, Collectors.toList()));
        long rows = parts.stream().mapToLong(Part::rows).sum();
        long bytes = columns.values().stream().mapToLong(Sample::bytes).sum();
        return columns.entrySet().stream()
                .map(column -> new ColumnSample(
                        column.getKey(),
                        (double) bytes(column.getValue()) / Math.max(1, bytes),
                        (double) bytes(column.getValue()) / Math.max(1, rows),
                        distinct(column.getValue(), Segment::encoding),
                        distinct(column.getValue(), Segment::codec),
                        ValueRange.of(column.getValue())))
                .sorted(comparingDouble(ColumnSample::share).reversed())
                .toList();
    }

    Optional<ColumnSample> column(Leaf leaf) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(leaf.name()))
                .findFirst();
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
}
