package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.type.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one leaf's values. The bounds are objects as {@code Values} makes them. Those of long strings are
 * shortened and so need not occur; a bound is null if there is no value, if it is unknown, or if there is a NaN.
 *
 * @param nullCount counts the rows in which a struct around the leaf is null, too
 * @param hasNaN also true if another engine's file does not say
 */
public record ColumnStatistics(
        List<String> path,
        DataType type,
        long nullCount,
        @Nullable Object min,
        @Nullable Object max,
        boolean hasNaN) {}
