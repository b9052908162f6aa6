package io.alluvium.internal.cli.advise;

import io.alluvium.internal.columnar.vector.Values;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column's bounds in one rowgroup.
 *
 * @param from where the minimum lies on a scale that the column's ranges share: its value, or a string's rank
 */
public record ValueRange(String partition, String min, String max, double from, double to) {
    static List<ValueRange> of(List<Sample.Placed> segments) {
        List<String> strings = segments.stream()
                .flatMap(each -> Stream.of(each.segment().min(), each.segment().max()))
                .filter(String.class::isInstance)
                .map(String::valueOf)
                .distinct()
                .sorted()
                .toList();
        return segments.stream()
                .map(each -> of(
                        each.partition().toString(),
                        each.segment().min(),
                        each.segment().max(),
                        strings))
                .filter(range -> Double.isFinite(range.from) && Double.isFinite(range.to))
                .toList();
    }

    private static ValueRange of(String partition, @Nullable Object min, @Nullable Object max, List<String> strings) {
        return new ValueRange(
                partition, String.valueOf(min), String.valueOf(max), position(min, strings), position(max, strings));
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
