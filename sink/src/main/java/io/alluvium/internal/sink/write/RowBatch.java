package io.alluvium.internal.sink.write;

import io.alluvium.internal.sink.DecodedRows;
import io.alluvium.internal.sink.metrics.CommitMetrics;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.progress.Range;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a range of input holds for a table. It passes only between chained operators.
 *
 * @param range null if the input cannot be read again
 * @param backlog how many positions the input has past this range
 * @param oldestTime when its first message was produced, or {@link CommitMetrics#NO_TIME}
 * @param properties what the table should remember from now on
 */
public record RowBatch(
        @Nullable Range range, long backlog, long oldestTime, DecodedRows decoded, Map<String, String> properties) {
    /** The version that the rows were made for. */
    TableSnapshot table() {
        return decoded.staged().table();
    }
}
