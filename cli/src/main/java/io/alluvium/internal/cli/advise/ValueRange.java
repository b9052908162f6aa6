package io.alluvium.internal.cli.advise;

import io.alluvium.internal.columnar.parquet.Segment;
import io.alluvium.internal.columnar.vector.Values;
import io.alluvium.internal.deltalog.Partition;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column's bounds in one rowgroup.
 *
 * @param from where the minimum lies on a scale that the column's ranges share: its value, or a string's rank
 */
public record ValueRange(String partition, String min, String max, double from, double to) {
    static <T> List<ValueRange> of(List<T> items, Function<T, Partition> partition, Function<T, Segment> segment) {
        List<String> strings = items.stream()
                .map(segment)
                .flatMap(each -> Stream.of(each.min(), each.max()))
                .filter(String.class::isInstance)
                .map(String::valueOf)
                .distinct()
                .sorted()
                .toList();
        List<ValueRange> ranges = new ArrayList<>();
        for (T item : items) {
            Object min = segment.apply(item).min();
            Object max = segment.apply(item).max();
            double from = position(min, strings);
            double to = position(max, strings);
            if (Double.isFinite(from) && Double.isFinite(to)) {
                ranges.add(new ValueRange(
                        partition.apply(item).toString(), String.valueOf(min), String.valueOf(max), from, to));
            }
        }
        return ranges;
    }

    boolean meets(ValueRange other) {
        return from <= other.to && other.from <= to;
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
