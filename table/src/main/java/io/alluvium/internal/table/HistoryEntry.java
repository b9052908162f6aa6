package io.alluvium.internal.table;

import io.alluvium.internal.deltalog.CommitInfo;
import io.alluvium.internal.deltalog.LogEntry;
import java.time.Instant;
import java.util.Map;

/** What one version did. Whatever another engine did not record is empty. */
public record HistoryEntry(
        long version,
        Instant timestamp,
        String operation,
        Map<String, String> parameters,
        Map<String, String> metrics,
        String engine) {
    public static HistoryEntry of(LogEntry entry) {
        CommitInfo info = entry.info();
        return new HistoryEntry(
                entry.version(), info.timestamp(), info.operation(), info.parameters(), info.metrics(), info.engine());
    }
}
