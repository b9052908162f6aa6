package io.alluvium.internal.columnar.parquet;

import io.alluvium.internal.columnar.type.StructType;
import java.util.List;

/** What a finished file holds. {@code columns} has the leaves outside arrays and maps, in the schema's order. */
public record FileStatistics(
        StructType schema, long rows, long bytes, List<Long> rowgroupRows, List<ColumnStatistics> columns) {}
